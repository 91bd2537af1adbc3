//! Release differences in introspection.
