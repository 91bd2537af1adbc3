//! Release differences in locking.
