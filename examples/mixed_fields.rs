//! A client of your own, in ascent: fields that hold objects of two types.
//!
//!     cargo run --example mixed_fields -- facts/boxes

use pointsto::facts::{Field, Heap, Type};
use pointsto::input::Program;
use pointsto::{Analysis, Solver};

ascent::ascent! {
    struct MixedFields;
    relation field_points_to(Heap, Field, Heap);
    relation heap_type(Heap, Type);
    relation holds(Field, Type);
    relation mixed(Field, Type, Type);

    holds(field, ty) <-- field_points_to(_, field, held), heap_type(held, ty);
    mixed(field, one, other) <-- holds(field, one), holds(field, other), if one < other;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut program = Program::open(std::env::args().nth(1).ok_or("give a fact folder or a jar")?)?;
    let solution = program.solve(&Solver::new(Analysis::default()))?;
    let facts = program.facts();

    let field_points_to = solution.field_points_to().collect();
    let mut client = MixedFields { field_points_to, heap_type: facts.heap_type.clone(), ..MixedFields::default() };
    client.run();
    for (field, one, other) in client.mixed {
        println!("{} holds {} and {}", solution.field_name(facts, field), &facts.names[one], &facts.names[other]);
    }
    Ok(())
}
