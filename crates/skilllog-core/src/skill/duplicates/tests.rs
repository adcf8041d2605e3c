use super::*;

/// Skills `2n` and `2n + 1` are the same procedure in other words.
fn paraphrases() -> Vec<Text<'static>> {
    let lines = include_str!("paraphrases.txt").lines();
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let fields = lines.map(|line| line.split(" | ").collect::<Vec<_>>());
    fields.map(|it| Text { name: it[0], description: it[1], body: it[2].as_bytes() }).collect()
}

fn named(name: &str) -> Text<'static> {
    paraphrases().into_iter().find(|skill| skill.name == name).unwrap()
}

#[test]
fn most_paraphrases_are_found_and_few_neighbours_are() {
    let skills = paraphrases();
    let duplicates = pairs(&skills).into_iter().filter(|pair| pair.similarity.is_duplicate());
    let (right, wrong): (Vec<Pair>, Vec<Pair>) =
        duplicates.partition(|it| it.first / 2 == it.second / 2);
    let japanese = right.iter().filter(|it| !skills[it.first].description.is_ascii()).count();
    assert_eq!(skills.len(), 2 * 28);
    assert!(right.len() >= 18 && japanese >= 6, "found {}, {japanese} in Japanese", right.len());
    assert_eq!(wrong, []);
}

#[test]
fn a_renamed_copy_is_a_duplicate_even_alone_in_the_library() {
    for skill in paraphrases() {
        assert!(compare(Text { name: "other-name", ..skill }, &[skill])[0].is_duplicate());
    }
}

#[test]
fn a_shared_body_alone_makes_no_duplicate() {
    let (ports, video) = (named("free-busy-port"), named("compress-video"));
    assert!(!compare(Text { body: ports.body, ..video }, &[ports])[0].is_duplicate());
}

#[test]
fn variants_compete_but_are_not_duplicates() {
    let similarity = compare(named("restore-mysql-dump"), &[named("restore-postgres-dump")])[0];
    assert!(similarity.competes() && !similarity.is_duplicate());
}

#[test]
fn empty_skills_are_like_nothing() {
    let empty = Text { name: "", description: "", body: b"" };
    assert_eq!(pairs(&[empty, empty]), []);
    assert_eq!(compare(empty, &[]), []);
}
