fn main() -> std::process::ExitCode {
    toolwatch::cli::main()
}
