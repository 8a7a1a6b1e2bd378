//! What users rely on: the level file as h5py sees it, the defaults, the log, and the bound on memory.

use super::{level, prepared};
use crate::support::{HOLOLEX, assert_mentions, stderr};

#[test]
fn h5py_finds_the_documented_layout() {
    let scratch = prepared("zebra été zebra ant\nbee zebra ant\n");
    scratch.run("train a.corpus -o run --levels 2 --dim 48 --window 3 --seed 18446744073709551615");
    scratch.python(
        r#"
import h5py, numpy as np
levels = [h5py.File(f"run/level-{n}.h5") for n in range(3)]
for n, f in enumerate(levels):
    assert ("environment" in f) == (n > 0)
    for name in ["memory", "environment"][: 1 + (n > 0)]:
        assert (f[name].shape, f[name].dtype, f[name].fletcher32) == ((4, 48), "f4", True)
    assert list(f["vocabulary/words"].asstr()) == ["zebra", "ant", "bee", "été"]
    assert h5py.check_string_dtype(f["vocabulary/words"].dtype).encoding == "utf-8"
    assert list(f["vocabulary/counts"]) == [3, 2, 1, 1] and f["vocabulary/counts"].dtype == "u8"
    assert (f["placeholder"].shape, f["placeholder"].dtype) == ((48,), "f4")
    for name in "permutations/before", "permutations/group":
        assert f[name].dtype == "u4" and sorted(f[name]) == list(range(48))
    for name in "placeholder", "permutations/before", "permutations/group":
        assert (f[name][:] == levels[0][name][:]).all()
    for name, value in dict(format_version=1, level=n, dim=48, window=3, min_n=2, max_n=7, seed=2**64 - 1).items():
        assert isinstance(f.attrs[name], np.integer) and int(f.attrs[name]) == value, name
    assert (f.attrs["model"], f.attrs["engine"]) == ("hhm", "fftw")
    assert len(f.attrs["corpus_digest"]) == 32 and f.attrs["program_version"] and "keep_case" in f.attrs
    assert f.attrs["below_digest"] == (levels[n - 1].attrs["memory_digest"] if n else "")
first = np.vstack([levels[0]["memory"], levels[0]["placeholder"]])
assert np.allclose(first.sum(axis=1), 0, atol=1e-5) and np.allclose(np.linalg.norm(first, axis=1), 1)
"#,
    );
}

#[test]
fn each_model_has_its_documented_defaults_and_names_its_engine() {
    let scratch = prepared("eagles soar over trees\n");
    for (model, levels, expected) in
        [("hhm", 4, [1024, 5, 2, 11]), ("beagle", 1, [1024, 6, 2, 7]), ("ri", 1, [2000, 2, 0, 0])]
    {
        let output = scratch.command(&format!("train a.corpus -o {model} --model {model}")).output().unwrap();
        let found = level(&scratch, model, levels).header.settings.clone();
        let (min_n, max_n) = found.model.ngrams().map_or((0, 0), |ngrams| (ngrams.min_n(), ngrams.max_n()));
        assert_eq!([found.dim.get(), found.model.window(), min_n, max_n], expected);
        assert_eq!((found.model.to_string().as_str(), found.seed), (model, 0));
        assert!(!scratch.path(&format!("{model}/level-{}.h5", levels + 1)).exists());
        assert_mentions(&stderr(&output), &[&format!("engine {}", found.engine)]);
        // A batch log has plain lines, and standard output is for results.
        assert!(output.stdout.is_empty() && !stderr(&output).contains(['\r', '\x1b']));
    }
}

#[test]
fn peak_memory_is_24_bytes_a_value_with_100_mb_and_16_mb_a_thread() {
    const WORDS: usize = 20_000;
    let scratch = prepared(&(0..WORDS).map(|word| format!("w{word}{}", [" ", "\n"][word % 7 / 6])).collect::<String>());
    let kilobytes = scratch.python(&format!(
        "import resource, subprocess\n\
         subprocess.run([{HOLOLEX:?}, *'train a.corpus -o run --levels 2 --threads 2'.split()], check=True)\n\
         print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    ));
    let peak = kilobytes.trim().parse::<usize>().unwrap() * 1024;
    assert!((4 * WORDS * 1024..=24 * WORDS * 1024 + 100_000_000 + 2 * 16_000_000).contains(&peak), "{peak} bytes");
}
