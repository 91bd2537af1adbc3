//! Reports on a graph of objects: footprints, retained sizes, holders and waste.
