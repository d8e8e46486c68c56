//! From paths of any supported kind to facts.
