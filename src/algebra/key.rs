//! Dense ±1 keys, for binding by multiplication.
