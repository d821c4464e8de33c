//! The program's one panic hook. A hook belongs to the whole process, so it is installed once at
//! startup and never swapped.

use std::cell::Cell;
use std::panic::{self, UnwindSafe};
use std::thread;

use crate::terminal;

thread_local! {
    /// Whether this thread is inside [`catch_expected`].
    static PANIC_IS_EXPECTED: Cell<bool> = const { Cell::new(false) };
}

/// Installs a hook that restores the terminal before it prints a panic, so that the message is not
/// lost with the alternate screen. It must be called on the thread that draws the screens.
pub fn install() {
    let screen_thread = thread::current().id();
    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if PANIC_IS_EXPECTED.get() {
            return;
        }
        // A panic on another thread leaves the screen running. A room of a hosted server, for
        // example, recovers from its own panic.
        if thread::current().id() == screen_thread {
            terminal::restore();
        }
        print_panic(info);
    }));
}

/// Runs `work`, and returns `None` if it panics. Such a panic is not printed, and leaves the
/// terminal as it is. Panics on other threads are reported as usual.
pub fn catch_expected<T>(work: impl FnOnce() -> T + UnwindSafe) -> Option<T> {
    let was_expected = PANIC_IS_EXPECTED.replace(true);
    let result = panic::catch_unwind(work);
    PANIC_IS_EXPECTED.set(was_expected);
    result.ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_expected_only_during_the_call_and_only_on_its_thread() {
        assert_eq!(catch_expected(|| PANIC_IS_EXPECTED.get()), Some(true));

        let on_another_thread = || thread::spawn(|| PANIC_IS_EXPECTED.get()).join().unwrap();
        assert_eq!(catch_expected(on_another_thread), Some(false));

        assert_eq!(catch_expected::<()>(|| panic!("a damaged file")), None);
        assert!(!PANIC_IS_EXPECTED.get());
    }
}
