//! The analyses that `-a` can name.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::engine::policy::{ContextPolicy, Depths};
use crate::error::Error;
use crate::rules::call_site::CallSiteSensitive;
use crate::rules::context_insensitive::ContextInsensitive;
use crate::rules::object::ObjectSensitive;
use crate::rules::type_sensitive::TypeSensitive;
use crate::solution::CallingContext;

/// A rule set. Parse one from its name, such as `"2-object"`, or make one from a [`ContextPolicy`].
#[derive(Clone, Default)]
pub struct Analysis(pub(super) Kind);

#[derive(Clone, Default)]
pub(super) enum Kind {
    #[default]
    Insensitive,
    Sensitive(Flavour, Depths),
    /// With its contexts, once they have been chosen for a program.
    Selective(Flavour, Depths, Option<Arc<dyn ContextPolicy>>),
    Custom(String, Arc<dyn ContextPolicy>),
    FlowSensitive,
    Steensgaard,
    Cha,
    Rta,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flavour {
    CallSite,
    Object,
    Type,
}

impl Flavour {
    const ALL: [Flavour; 3] = [Flavour::CallSite, Flavour::Object, Flavour::Type];

    fn name(self) -> &'static str {
        match self {
            Flavour::CallSite => "call-site",
            Flavour::Object => "object",
            Flavour::Type => "type",
        }
    }

    pub fn policy(self, depths: Depths) -> Arc<dyn ContextPolicy> {
        match self {
            Flavour::CallSite => Arc::new(CallSiteSensitive(depths)),
            Flavour::Object => Arc::new(ObjectSensitive(depths)),
            Flavour::Type => Arc::new(TypeSensitive(depths)),
        }
    }
}

impl Analysis {
    /// An inclusion-based analysis with contexts of your own.
    pub fn custom(name: impl Into<String>, policy: impl ContextPolicy + 'static) -> Analysis {
        Analysis(Kind::Custom(name.into(), Arc::new(policy)))
    }

    /// Whether it computes points-to sets. `cha` and `rta` give only a call graph.
    pub fn has_points_to(&self) -> bool {
        !matches!(self.0, Kind::Cha | Kind::Rta)
    }

    pub(crate) fn has_contexts(&self) -> bool {
        !matches!(self.0, Kind::Insensitive | Kind::FlowSensitive | Kind::Steensgaard | Kind::Cha | Kind::Rta)
    }

    /// Whether it takes the order of statements into account.
    pub fn is_flow_sensitive(&self) -> bool {
        matches!(self.0, Kind::FlowSensitive)
    }

    /// The analysis to try when this one does not finish.
    ///
    /// On JVM code none costs less than the default: coarser ones start with it, or have far more code translated.
    pub(crate) fn cheaper(&self, is_jvm_code: bool) -> Option<Analysis> {
        match self.0 {
            Kind::Sensitive(flavour, depths) => Some(Analysis(Kind::Selective(flavour, depths, None))),
            Kind::Selective(..) | Kind::Custom(..) | Kind::FlowSensitive => Some(Analysis::default()),
            Kind::Insensitive if is_jvm_code => None,
            _ if is_jvm_code => Some(Analysis::default()),
            Kind::Insensitive => Some(Analysis(Kind::Steensgaard)),
            Kind::Steensgaard | Kind::Cha => Some(Analysis(Kind::Rta)),
            Kind::Rta => None,
        }
    }

    pub(super) fn policy(&self) -> Arc<dyn ContextPolicy> {
        match self.0 {
            Kind::Sensitive(flavour, depths) | Kind::Selective(flavour, depths, None) => flavour.policy(depths),
            Kind::Custom(_, ref policy) | Kind::Selective(.., Some(ref policy)) => policy.clone(),
            Kind::Insensitive | Kind::FlowSensitive | Kind::Steensgaard | Kind::Cha | Kind::Rta => {
                Arc::new(ContextInsensitive)
            }
        }
    }
}

impl FromStr for Analysis {
    type Err = Error;

    fn from_str(name: &str) -> Result<Analysis, Error> {
        Ok(Analysis(match &*name.trim().to_ascii_lowercase() {
            "context-insensitive" | "andersen" => Kind::Insensitive,
            "flow-sensitive" => Kind::FlowSensitive,
            "steensgaard" => Kind::Steensgaard,
            "cha" => Kind::Cha,
            "rta" => Kind::Rta,
            sensitive => parse_sensitive(sensitive)?,
        }))
    }
}

/// Reads `[selective-][K-]flavour[-sensitive][+[N-]heap]`.
fn parse_sensitive(name: &str) -> Result<Kind, Error> {
    let unknown = || {
        Error::new(format!("there is no analysis `{name}`")).help(
            "choose context-insensitive, K-call-site, K-object or K-type (K from 1 to 3, perhaps with +heap or \
             +N-heap, perhaps after selective-), flow-sensitive, steensgaard, cha or rta",
        )
    };
    let (contexts, heap) = name.split_once('+').map_or((name, None), |(contexts, heap)| (contexts, Some(heap)));
    let selected = contexts.strip_prefix("selective-");
    let (context, flavour) = leading_count(selected.unwrap_or(contexts));
    let flavour = flavour.strip_suffix("-sensitive").unwrap_or(flavour);
    let flavour = Flavour::ALL.into_iter().find(|known| known.name() == flavour).ok_or_else(unknown)?;
    let heap = match heap.map(leading_count) {
        None => context.saturating_sub(1),
        Some((heap, "heap")) => heap,
        Some(_) => return Err(unknown()),
    };
    if !(1..=CallingContext::MAX_DEPTH).contains(&context) {
        return Err(Error::new(format!("`{name}` asks for contexts of {context} elements"))
            .help("K goes from 1 to 3; for no contexts, choose context-insensitive"));
    }
    if heap > context {
        return Err(Error::new(format!("`{name}` asks for heap contexts that are longer than its contexts"))
            .help(format!("a heap context is cut from a context, so N goes from 0 to {context}")));
    }
    let depths = Depths { context, heap };
    Ok(if selected.is_some() { Kind::Selective(flavour, depths, None) } else { Kind::Sensitive(flavour, depths) })
}

/// Splits `2-rest` into its parts. A count that is left out is 1.
fn leading_count(text: &str) -> (usize, &str) {
    text.split_once('-').and_then(|(count, rest)| Some((count.parse().ok()?, rest))).unwrap_or((1, text))
}

impl fmt::Display for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Kind::Insensitive => f.pad("context-insensitive"),
            Kind::Sensitive(flavour, Depths { context, heap }) => {
                let suffix = match heap {
                    _ if heap + 1 == context => String::new(),
                    1 => "+heap".into(),
                    _ => format!("+{heap}-heap"),
                };
                f.pad(&format!("{context}-{}{suffix}", flavour.name()))
            }
            Kind::Selective(flavour, depths, _) => {
                f.pad(&format!("selective-{}", Analysis(Kind::Sensitive(flavour, depths))))
            }
            Kind::Custom(ref name, _) => f.pad(name),
            Kind::FlowSensitive => f.pad("flow-sensitive"),
            Kind::Steensgaard => f.pad("steensgaard"),
            Kind::Cha => f.pad("cha"),
            Kind::Rta => f.pad("rta"),
        }
    }
}

impl fmt::Debug for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ever_cheaper(name: &str, is_jvm_code: bool) -> Vec<String> {
        let chain = std::iter::successors(name.parse().ok(), |analysis: &Analysis| analysis.cheaper(is_jvm_code));
        chain.skip(1).take(9).map(|analysis| analysis.to_string()).collect()
    }

    #[test]
    fn cheaper_analyses_end_at_the_cheapest_for_the_input() {
        assert_eq!(
            ever_cheaper("2-object", false),
            ["selective-2-object", "context-insensitive", "steensgaard", "rta"]
        );
        assert_eq!(ever_cheaper("2-object", true), ["selective-2-object", "context-insensitive"]);
        assert_eq!(ever_cheaper("steensgaard", true), ["context-insensitive"]);
    }
}
