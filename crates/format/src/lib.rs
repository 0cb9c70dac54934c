//! The bytecode and pack format of etho.
