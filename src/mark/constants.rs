//! The format as the constants that HotSpot exports.
