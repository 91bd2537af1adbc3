//! Where bytecode synchronizes.
