//! Chains of calls as people read them.

use super::callers::{self, Cause};
use super::graph::Edge;
use super::rows::{call_row, row};
use super::spelling::{Spelling, short};
use super::{Explainer, Hop};
use crate::facts::{Method, Type};
use crate::solution::CallingContext;

impl Explainer<'_> {
    pub(super) fn describe_cause(&self, cause: Cause) -> Hop {
        let (graph, places, none) = (&self.graph, &self.positions.of_names, CallingContext::EMPTY);
        let (names, spell) = (&graph.facts.names, Spelling::new(graph));
        let running = |method: Method, ctx| self.in_context(&names[method], ctx);
        let initialized = |class: Type| format!("initialisation of {}", &names[class]);
        let (hop, place, ends, facts) = match cause {
            Cause::Entry(method) => {
                let is_named = !graph.facts.entry.is_empty();
                let effect =
                    if is_named { "is an entry" } else { "is an entry, like every method where the facts name none" };
                let hop = self.hop(short(&names[method]), effect.into(), Some(method), none);
                let hop = Hop { model: hop.model.or((!is_named).then_some("entries")), ..hop };
                let facts = is_named.then(|| row!(names: Entry(method)));
                (hop, places.of_method(method), [String::new(), running(method, none)], facts)
            }
            Cause::Call { call, ctx, callee, callee_ctx } => {
                let edge = Edge { site: call.site, callee, ctx, callee_ctx };
                let receiver = callers::receiver(graph, call, edge).filter(|_| call.named_callee().is_none());
                let on = receiver.map(|heap| format!(" on {}", self.object(heap))).unwrap_or_default();
                let hop =
                    self.hop(spell.call(call), format!("calls {}{on}", self.callee(callee)), Some(call.method), ctx);
                let ends = [running(call.method, ctx), running(callee, callee_ctx)];
                (hop, places.of_site(call.site), ends, Some(call_row(call, names)))
            }
            Cause::Initializes { method, ctx, class } => {
                let effect = format!("initialises the class `{}`", spell.type_(class));
                let (hop, ends) = (
                    self.hop(short(&names[method]), effect, Some(method), ctx),
                    [running(method, ctx), initialized(class)],
                );
                (hop, places.of_method(method), ends, Some(row!(names: InitializesClass(method, class))))
            }
            Cause::InitializesParent { class, parent } => {
                let effect = format!("first initialises `{}`", spell.type_(parent));
                let hop = self.hop(format!("class {}", spell.type_(class)), effect, None, none);
                (
                    hop,
                    None,
                    [initialized(class), initialized(parent)],
                    Some(row!(names: InitializesParent(class, parent))),
                )
            }
            Cause::Initializer { class, method } => {
                let effect = format!("runs {} when it is initialised", self.callee(method));
                let hop = self.hop(format!("class {}", spell.type_(class)), effect, None, none);
                let ends = [initialized(class), running(method, none)];
                (hop, places.of_method(method), ends, Some(row!(names: ClassInitializer(class, method))))
            }
        };
        let [from, to] = ends;
        Hop {
            place,
            is_whole_method: !matches!(cause, Cause::Call { .. }),
            from,
            to,
            facts: facts.into_iter().collect(),
            ..hop
        }
    }
}
