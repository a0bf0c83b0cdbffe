pub fn words(_text: &str) -> usize {
    0
}
