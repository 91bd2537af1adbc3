//! Questions about a graph of objects: reach, dominators, holders and waste.
