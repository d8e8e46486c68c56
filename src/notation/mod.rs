//! The textbook notation: pointer statements to facts.
