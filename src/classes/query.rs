//! A search for classes by their name without the package.

#[derive(Clone, Copy)]
pub(super) enum Query<'a> {
    /// A JDK image answers this without reading any other name.
    Exactly(&'a str),
    Where(&'a dyn Fn(&[u8]) -> bool),
}

impl Query<'_> {
    /// `name` may have a package, with dots or with slashes.
    pub(super) fn matches(self, name: &[u8]) -> bool {
        let simple_name = &name[memchr::memrchr2(b'.', b'/', name).map_or(0, |end| end + 1)..];
        match self {
            Self::Exactly(wanted) => simple_name == wanted.as_bytes(),
            Self::Where(test) => test(simple_name),
        }
    }
}
