//! A context policy of your own: receivers for methods that have one, and the call site for static methods.
//!
//!     cargo run --example own_policy -- facts/identity

use pointsto::facts::{Heap, Method, Site};
use pointsto::input::Program;
use pointsto::solution::{CallingContext, ContextElement};
use pointsto::{Analysis, ContextPolicy, Receiver, Solver};

struct Hybrid;

impl ContextPolicy for Hybrid {
    fn record(&self, _: CallingContext, _: Heap) -> CallingContext {
        CallingContext::EMPTY
    }

    fn merge_static(&self, _: CallingContext, site: Site, _: Method) -> CallingContext {
        CallingContext::EMPTY.push(ContextElement::Site(site))
    }

    fn merge_caller(&self, _: CallingContext, _: Site) -> CallingContext {
        CallingContext::EMPTY
    }

    fn merge_receiver(&self, handed: CallingContext, receiver: &Receiver, _: Method) -> CallingContext {
        handed.push(ContextElement::Heap(receiver.heap))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut program = Program::open(std::env::args().nth(1).ok_or("give a fact folder or a jar")?)?;
    for analysis in ["1-object".parse()?, Analysis::custom("hybrid", Hybrid)] {
        let counts = program.solve(&Solver::new(analysis.clone()))?.counts();
        println!("{analysis}: {} points-to pairs, {} call edges", counts.var_points_to, counts.call_edges);
    }
    Ok(())
}
