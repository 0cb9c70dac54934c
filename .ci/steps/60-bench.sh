# Every side of every workload must decide alike. The times are too rough to judge by.
cargo test --locked -p etho-bench --no-default-features
cargo run --locked --release -p etho-bench -- --quick
