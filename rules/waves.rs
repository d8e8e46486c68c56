//! The one rule that derives nothing: it keeps ascent going while `var_points_to` holds objects back.
//!
//! The relation lets a large set grow once in each wave of work, so that many small differences travel as one.
//! Under unification, joining two classes also gives objects to cells that no rule wrote to.

ascent::ascent_source! {
    #[doc(hidden)]
    waves:

    // While anything is due, the relation shows one empty set. Echoing it counts as a change.
    var_points_to(ctx, var, objects) <-- var_points_to(ctx, var, objects), if objects.is_empty();
}
