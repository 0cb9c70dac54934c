//! Runs etho behavior packs for crowds of agents.
