//! The objects of a heap, whatever holds them: a dump, a process or a core.
