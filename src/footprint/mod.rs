//! What a type with counts will cost, from declarations alone.
