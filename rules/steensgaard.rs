//! Steensgaard's analysis: an assignment makes two sets equal, where Andersen's makes one include the other.
//!
//! It is the same rules over another data structure. Objects that meet in a variable or a field become one class of a
//! union-find structure, and the objects of a class share their fields. So an assignment unifies only once its
//! source points somewhere, and a cast is a move. `textbook.rs` spells the unification out as rules.

ascent::ascent_source! {
    #[doc(hidden)]
    steensgaard:

    // Joining two classes gives objects to cells that no rule wrote to. While any are due, the relation shows
    // an empty set, and echoing it tells ascent that the fixpoint is not reached.
    var_points_to(ctx, var, objects) <-- var_points_to(ctx, var, objects), if objects.is_empty();
}
