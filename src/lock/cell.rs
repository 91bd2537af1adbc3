//! A value that one thread at a time uses: its owner, or another that has the owner stopped.
//!
//! It is a relaxed atomic, which costs what a plain load or store does. So a mistake in who may use
//! it gives a stale value, never undefined behaviour. The models put loom's cell in its place, which
//! fails on any two uses that nothing has ordered.

use std::marker::PhantomData;

use super::event::ObjectId;
use crate::mark::MarkWord;

pub(super) struct Cell<T>(storage::Bits, PhantomData<T>);

impl<T: Plain> Cell<T> {
    pub(super) fn new(value: T) -> Self {
        Self(storage::Bits::new(value.to_bits()), PhantomData)
    }

    #[inline]
    pub(super) fn get(&self) -> T {
        T::from_bits(self.0.get())
    }

    #[inline]
    pub(super) fn set(&self, value: T) {
        self.0.set(value.to_bits());
    }

    #[inline]
    pub(super) fn replace(&self, value: T) -> T {
        let old = self.get();
        self.set(value);
        old
    }
}

#[cfg(not(loom))]
mod storage {
    use std::sync::atomic::AtomicU64;
    use std::sync::atomic::Ordering::Relaxed;

    pub(super) struct Bits(AtomicU64);

    impl Bits {
        pub(super) fn new(bits: u64) -> Self {
            Self(AtomicU64::new(bits))
        }

        #[inline]
        pub(super) fn get(&self) -> u64 {
            self.0.load(Relaxed)
        }

        #[inline]
        pub(super) fn set(&self, bits: u64) {
            self.0.store(bits, Relaxed);
        }
    }
}

#[cfg(loom)]
mod storage {
    /// The mutex only lets the cell be shared. loom does not see it.
    pub(super) struct Bits(std::sync::Mutex<loom::cell::Cell<u64>>);

    impl Bits {
        pub(super) fn new(bits: u64) -> Self {
            Self(loom::cell::Cell::new(bits).into())
        }

        pub(super) fn get(&self) -> u64 {
            self.0.lock().unwrap().get()
        }

        pub(super) fn set(&self, bits: u64) {
            self.0.lock().unwrap().set(bits);
        }
    }
}

/// What fits in a [`Cell`].
pub(super) trait Plain: Copy {
    fn to_bits(self) -> u64;
    fn from_bits(bits: u64) -> Self;
}

macro_rules! plain {
    ($($type:ty: |$value:ident| $to_bits:expr, |$bits:ident| $from_bits:expr;)*) => {$(
        impl Plain for $type {
            #[inline]
            fn to_bits(self) -> u64 {
                let $value = self;
                $to_bits
            }

            #[inline]
            fn from_bits($bits: u64) -> Self {
                $from_bits
            }
        }
    )*};
}

plain! {
    u64: |number| number, |bits| bits;
    usize: |number| number as u64, |bits| bits as usize;
    MarkWord: |word| word.0, |bits| MarkWord(bits);
    ObjectId: |object| object.0 as u64, |bits| ObjectId(bits as usize);
}
