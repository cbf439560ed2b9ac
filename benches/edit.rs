//! From an edit to its findings, beside a bare parse of the same text.

#[path = "targets/inputs.rs"]
mod inputs;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use toolwatch::unstable::Baseline;

fn edit(criterion: &mut Criterion) {
    for tools in [50, 500] {
        let (baseline, buffer) = (Baseline::new("tools.yaml", inputs::config(tools)), inputs::edited(tools));
        criterion.bench_function(&format!("bare parse/{tools}"), |bencher| {
            bencher.iter(|| inputs::bare_parse("tools.yaml", &buffer))
        });
        criterion.bench_with_input(
            BenchmarkId::new("edit to findings", tools),
            &buffer,
            |bencher, buffer| {
                bencher.iter(|| assert_eq!(baseline.keystroke(buffer).unwrap(), Some(1)));
            },
        );
    }
}

criterion_group!(benches, edit);
criterion_main!(benches);
