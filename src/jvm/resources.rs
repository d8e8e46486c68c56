//! What the class path holds besides the classes that code names: resource files and service providers.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::annotations::provided_services;
use super::class_path::Source;
use super::classes::{ClassId, Classes, Origin};
use super::descriptor;
use super::tree::Stored;

pub(super) const SERVICES: &str = "META-INF/services/";

/// A file that is no class.
pub(super) struct Resource {
    /// As a class loader is asked for it, such as `a/b/messages.properties`.
    pub name: String,
    pub origin: Origin,
    pub stored: Stored,
}

#[derive(Default)]
pub(super) struct Resources {
    /// In the order of the class path. Of the JDK's, only the lists of service providers.
    pub files: Vec<Resource>,
    /// Each `module-info.class`.
    pub modules: Vec<Source>,
    module_providers: OnceLock<Vec<(String, String)>>,
}

impl Classes {
    /// The resources of the application and its libraries, in the order of the class path.
    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.resources.files.iter().filter(|resource| resource.origin != Origin::Jdk)
    }

    /// The text of a resource. Bulk data has none, nor has one that cannot be read until [`Classes::check`] reports it.
    pub fn read_resource(&self, resource: &Resource) -> String {
        let bytes = if resource.stored.is_bulk_data() { None } else { self.or_report(resource.stored.read()) };
        encoding_rs::UTF_8.decode(&bytes.unwrap_or_default()).0.into_owned()
    }

    /// The classes that `META-INF/services` and `module-info` name for a service, the JDK's included.
    /// A class that was not found is among them, as a missing class.
    pub fn service_providers(&self, service: ClassId) -> Vec<ClassId> {
        let service = &self[service].name;
        let internal_name = descriptor::unspell_class(service);
        let in_modules = self.module_providers().iter().filter(|(provided, _)| *provided == internal_name);
        let mut providers: Vec<_> = in_modules.map(|(_, provider)| self.named(provider)).collect();
        for list in self.resources.files.iter().filter(|file| file.name.strip_prefix(SERVICES) == Some(service)) {
            providers.extend(self.listed_classes(list));
        }
        let mut seen = FxHashSet::default();
        providers.retain(|&provider| seen.insert(provider));
        providers
    }

    /// The classes in a file that names one on each line, with `#` before comments.
    fn listed_classes(&self, list: &Resource) -> Vec<ClassId> {
        let text = self.read_resource(list);
        let names = text.split(['\n', '\r']).filter_map(|line| line.split('#').next()).map(str::trim);
        names.filter(|name| !name.is_empty()).map(|name| self.named(&descriptor::unspell_class(name))).collect()
    }

    fn module_providers(&self) -> &[(String, String)] {
        self.resources.module_providers.get_or_init(|| {
            let provided = |module: &Source| {
                let file = module.load()?;
                provided_services(&file).map_err(|malformed| malformed.at(&file.place))
            };
            self.resources.modules.iter().filter_map(|module| self.or_leave_out(provided(module))).flatten().collect()
        })
    }
}
