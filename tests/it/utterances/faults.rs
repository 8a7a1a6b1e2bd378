//! Bad input, damaged spaces, and files that must not be lost.

use super::{EXAMPLES, clauses, indexed};
use crate::support::assert_mentions;

#[test]
fn malformed_conllu_gets_its_file_line_and_cause_and_the_old_space_stays() {
    let scratch = indexed("in.conllu", EXAMPLES, "");
    let before = std::fs::read(scratch.path("s.h5")).unwrap();
    let cases = [
        ("2\tfishermen\tfisherman", "2 fishermen fisherman", "10 columns"),
        ("2\tfishermen", "7\tfishermen", "id 7"),
        ("Plur\t4\tnsubj", "Plur\tx\tnsubj", "not a number"),
        ("Plur\t4\tnsubj", "Plur\t99\tnsubj", "out of range"),
        ("Plur\t4\tnsubj", "Plur\t2\tnsubj", "lead back"),
    ];
    for (sound, broken, cause) in cases {
        scratch.write("bad.conllu", EXAMPLES.replacen(sound, broken, 1));
        assert_mentions(
            &scratch.fail("utterances index bad.conllu -o s.h5 --overwrite"),
            &["bad.conllu, line 6", cause],
        );
    }
    assert!(std::fs::read(scratch.path("s.h5")).unwrap() == before);
}

#[test]
fn impossible_requests_say_why() {
    let scratch = indexed("in.conllu", EXAMPLES, "");
    scratch.write("empty.txt", "\n");
    scratch.write("plain.txt", "Fish jump.\n");
    let cases = [
        ("index in.conllu -o in.conllu", "not a sound utterance space"),
        ("index empty.txt -o t.h5", "no sentence"),
        ("index plain.txt -o t.h5 --families roles", "no parse"),
        ("index in.conllu -o t.h5 --families word", "choose from words"),
        ("index in.conllu -o t.h5 --weight roles=nan", "FAMILY=WEIGHT"),
        ("index in.conllu -o t.h5 --nonzeros 3", "even number"),
        ("search s.h5 --id 9z", "no utterance is called \"9z\""),
        ("search s.h5 --row 8", "the last is 7"),
        ("search s.h5 --text ...", "holds no word"),
        ("search s.h5 --text fish --families roles", "no feature of these families"),
        ("search s.h5 --row 0 --families dense", "has no dense"),
        ("search in.conllu --row 0", "not a space file"),
        ("explain s.h5", "one or two utterances"),
        ("export s.h5 -o s.h5 --format npy --overwrite", "input"),
        ("export s.h5 -o plain.txt --format csv", "--overwrite"),
        ("export s.h5 -o x.csv --rows ./x.csv", "different files"),
    ];
    for (arguments, cause) in cases {
        assert_mentions(&scratch.fail(&format!("utterances {arguments}")), &[cause]);
    }
    assert_eq!(std::fs::read_to_string(scratch.path("in.conllu")).unwrap(), EXAMPLES);
}

#[test]
fn a_changed_value_in_any_array_is_noticed() {
    let scratch = indexed("in.conllu", &clauses(1500, 5), "");
    let places = scratch.python(
        "import h5py
def show(name, array):
    if isinstance(array, h5py.Dataset):
        print(name, (array.id.get_offset() or array.id.get_chunk_info(0).byte_offset) + min(array.nbytes // 2, 99_999))
h5py.File('s.h5').visititems(show)",
    );
    let sound = std::fs::read(scratch.path("s.h5")).unwrap();
    assert!(places.lines().count() >= 20);
    for (name, place) in places.lines().filter_map(|line| line.split_once(' ')) {
        let mut bytes = sound.clone();
        bytes[place.parse::<usize>().unwrap()] ^= 1;
        scratch.write("bad.h5", bytes);
        let command = if name.starts_with("lists") { "search bad.h5 --text n1" } else { "info bad.h5" };
        assert_mentions(&scratch.fail(&format!("utterances {command}")), &["bad.h5", "damaged"]);
    }
}

#[test]
fn a_space_is_replaced_only_when_asked() {
    let scratch = super::indexed("a.txt", "Fish swim.", "");
    scratch.write("b.txt", "Birds fly.");
    assert_mentions(&scratch.fail("utterances index b.txt -o s.h5"), &["s.h5", "--overwrite"]);
    assert_eq!(super::held(&scratch, &["word:"]), ["word:fish word:swim"]);
}

#[test]
fn sizes_and_numbers_that_another_program_has_changed_are_not_trusted() {
    let scratch = indexed("in.conllu", EXAMPLES, "");
    let cases = [
        ("put('features/names/starts', shape=2**40, dtype='u8', chunks=(8,))", "more than the file can hold"),
        ("put('features/names/starts', data=np.zeros(0, 'u8'))", "/features/names/starts has no values"),
        ("put('features/names/starts', data=np.zeros(1, 'u8'))", "empty or out of order"),
        ("f['features/names/utf8'][0] = ord('z')", "empty or out of order"),
        ("f['utterances/texts/starts'][8] = 2**60", "/utterances/texts/utf8 has no values"),
        ("f['utterances/ids/starts'][0] = 3", "/utterances/ids is no list of strings"),
        ("put('utterances/ids/starts', data=np.zeros(2, 'u8'))", "/utterances/ids/starts has no values"),
        ("f['utterances/document'][0] = 9", "too high"),
        ("f['features/places'][0, 0] = 2000", "beyond the dimension"),
        ("f['features/weights'][0] = np.nan", "not finite"),
        ("f['features/dense'] = np.ones((3, 4), 'f4')", "differ in number"),
        ("f['lists/starts'][8] = 2**50", "does not match its digests"),
        ("put('lists/norms', data=np.zeros(0, 'f4'))", "/lists is empty"),
        ("put('lists/features', data=f['lists/features'][:].astype('u1'))", "wrong type"),
        ("put('lists/features', data=f['lists/features'][:], compression='gzip')", "h5repack"),
        ("setting(nonzeros=0)", "even number"),
        ("setting(nonzeros=2**62)", "even number"),
        ("setting(facts='k,' * 2000)", "at most 1000 keys"),
    ];
    let mut script = String::from(
        "import h5py, json, shutil, numpy as np
def put(name, **array):
    del f[name]
    f.create_dataset(name, **array)
def setting(**changed):
    text = json.dumps(json.loads(bytes(f['attributes'][:])) | changed)
    put('attributes', data=np.frombuffer(text.encode(), 'u1'))\n",
    );
    for (at, (change, _)) in cases.iter().enumerate() {
        script += &format!("with h5py.File(shutil.copy('s.h5', '{at}.h5'), 'r+') as f: {change}\n");
    }
    scratch.python(&script);
    for (at, (_, cause)) in cases.iter().enumerate() {
        assert_mentions(&scratch.fail(&format!("utterances info {at}.h5")), &[&format!("{at}.h5"), cause]);
    }
}
