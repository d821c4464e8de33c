//! How a caller stops the solver early.

use std::fmt;
use std::sync::Arc;

/// Tells the solver when to give up. This crate has no clock, so the caller supplies the condition,
/// such as a deadline.
///
/// The solver checks the budget between small steps of its work. Once it is spent, the solver answers
/// quickly with estimates, as it does for a position that is too complex to count. The default
/// budget never runs out.
#[derive(Clone, Default)]
pub struct Budget(Option<Arc<dyn Fn() -> bool + Send + Sync>>);

impl Budget {
    /// A budget that is spent once `is_spent` returns true.
    pub fn until(is_spent: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(is_spent)))
    }

    /// Whether work should stop.
    pub fn is_spent(&self) -> bool {
        self.0.as_ref().is_some_and(|is_spent| is_spent())
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Budget")
    }
}
