// Compression takes and frees a large buffer for every file, and glibc gives each back to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    lessonsmith::cli::main()
}
