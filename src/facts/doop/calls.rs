//! Invocations, with their arguments, results and lines.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::classes::Access;
use super::files::short_number;
use super::lambdas::DynamicCall;
use super::natives::{CallModel, ModelledCall};
use super::spelling;
use super::{Import, Place};
use crate::error::Result;
use crate::facts::{IdVec, Method, Site, Var};

/// The calls whose effect is modelled where they stand, so that callers stay apart.
pub(super) type ModelledCalls = FxHashMap<Site, ModelledCall>;

#[derive(Default)]
struct Seen {
    /// The method of each call that was kept.
    callers: IdVec<Site, Option<Method>>,
    models: IdVec<Method, Option<Option<CallModel>>>,
    modelled: ModelledCalls,
    dynamic: BTreeMap<Site, DynamicCall>,
}

impl Import<'_> {
    pub(super) fn calls(&mut self) -> Result<ModelledCalls> {
        let mut seen = Seen::default();
        self.invocations(&mut seen)?;
        self.dynamic_invocations(&mut seen)?;
        self.operands(&mut seen)?;
        self.results(&mut seen)?;
        self.folder.rows("MethodInvocation-Line", |[site, line]| {
            if let Some((site, method)) = self.kept_call(&seen, site) {
                let (file, line) = self.location(method, short_number(line).unwrap_or(0));
                self.facts.site_location.push((site, file, line));
                seen.dynamic.entry(site).and_modify(|call| call.line = line);
            }
        })?;
        self.dynamic_calls(seen.dynamic.into_values().collect())?;
        Ok(seen.modelled)
    }

    fn invocations(&mut self, seen: &mut Seen) -> Result<()> {
        self.folder.numbered_rows("StaticMethodInvocation", |[site, index, callee, method]| {
            let place = self.place(site, index.parse()?, method);
            let callee = self.note_call(seen, place, None, callee);
            self.facts.scall.push((callee, place.site, place.method));
            self.initialize_owner(place.method, callee);
            Ok(())
        })?;
        let with_receiver =
            [("SpecialMethodInvocation", false), ("SuperMethodInvocation", false), ("VirtualMethodInvocation", true)];
        for (relation, is_virtual) in with_receiver {
            self.folder.numbered_rows(relation, |[site, index, callee_name, base, method]| {
                let place = self.place(site, index.parse()?, method);
                let Some(base) = self.var(base) else { return Ok(()) };
                let callee = self.note_call(seen, place, Some(base), callee_name);
                let declaration = self.classes.declaration(callee);
                // Since Java 11 a private method is called with the instruction of a virtual one.
                if !is_virtual || declaration.is_some_and(|declaration| declaration.access == Access::Private) {
                    self.facts.special_call.push((base, callee, place.site, place.method));
                    return Ok(());
                }
                let names = &mut self.facts.names;
                let signature = match declaration {
                    Some(declaration) => declaration.signature,
                    None => names.signatures.intern(spelling::split_member(callee_name).1),
                };
                self.facts.vcall.push((base, signature, place.site, place.method));
                let named = spelling::named_class(site).and_then(|class| names.types.find(class));
                let receiver = named.or(declaration.map(|declaration| declaration.owner));
                self.facts.receiver_type.extend(receiver.map(|receiver| (place.site, receiver)));
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Does what all kinds of call share, and gives the callee.
    fn note_call(&mut self, seen: &mut Seen, place: Place, base: Option<Var>, callee_name: &str) -> Method {
        let callee = self.facts.names.methods.intern(callee_name);
        *seen.callers.grow_to(place.site) = Some(place.method);
        self.facts.call_throw.push((place.site, place.channel));
        let is_missing = self.classes.declaration(callee).is_none();
        if is_missing {
            let owner = self.type_(spelling::split_member(callee_name).0);
            self.facts.method_owner.push((callee, owner));
        }
        if let Some(model) = *seen.models.grow_to(callee).get_or_insert_with(|| CallModel::of(callee_name)) {
            let call = ModelledCall { model, place, callee, base, arguments: Vec::new(), result: None };
            seen.modelled.insert(place.site, call);
        } else if is_missing {
            self.gap(place, "missing-method", callee_name);
        }
        callee
    }

    fn kept_call(&self, seen: &Seen, site: &str) -> Option<(Site, Method)> {
        let site = self.facts.names.sites.find(site)?;
        Some((site, (*seen.callers.get(site)?)?))
    }

    fn operands(&mut self, seen: &mut Seen) -> Result<()> {
        self.folder.numbered_rows("ActualParam", |[index, site, var]| {
            let index = short_number(index)?;
            if let Some(var) = self.var(var)
                && let Some((site, _)) = self.kept_call(seen, site)
            {
                match seen.dynamic.get_mut(&site) {
                    Some(call) => call.arguments.push((index, var)),
                    None => self.facts.actual_arg.push((site, index, var)),
                }
                seen.modelled.entry(site).and_modify(|call| call.arguments.push((index, var)));
            }
            Ok(())
        })
    }

    fn dynamic_invocations(&mut self, seen: &mut Seen) -> Result<()> {
        let relation = "DynamicMethodInvocation";
        self.folder.numbered_rows(relation, |[site, index, bootstrap, name, result_type, arity, _, _, method]| {
            let (index, arity) = (index.parse()?, arity.parse()?);
            let place = self.place(site, index, method);
            *seen.callers.grow_to(place.site) = Some(place.method);
            let [bootstrap, name, result_type] = [bootstrap, name, result_type].map(str::to_owned);
            let call = DynamicCall {
                place,
                index,
                bootstrap,
                name,
                result_type,
                arity,
                arguments: Vec::new(),
                result: None,
                line: 0,
            };
            seen.dynamic.insert(place.site, call);
            Ok(())
        })
    }

    fn results(&mut self, seen: &mut Seen) -> Result<()> {
        self.folder.rows("AssignReturnValue", |[site, var]| {
            let Some(var) = self.var(var) else { return };
            let Some((site, _)) = self.kept_call(seen, site) else { return };
            if let Some(call) = seen.dynamic.get_mut(&site) {
                call.result = Some(var);
            } else {
                self.facts.actual_return.push((site, var));
                seen.modelled.entry(site).and_modify(|call| call.result = Some(var));
            }
        })
    }
}
