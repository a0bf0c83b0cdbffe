fn main() -> std::process::ExitCode {
    lessonsmith::cli::main()
}
