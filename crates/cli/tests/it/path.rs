use crate::folder::Folder;

fn folder() -> Folder {
    let map = "type octile\nheight 3\nwidth 7\nmap\n..@..@.\n..S..@.\n.....@.\n";
    Folder::with(&[("a.map", map), ("ragged.map", "type octile\nheight 2\nwidth 2\nmap\n..\n.\n")])
}

#[test]
fn prints_the_length_and_draws_the_path() {
    let length = |options: &[&str]| {
        let args = [&["path", "a.map", "0,0", "4,0", "--format", "json"], options].concat();
        folder().etho(&args).exits(0).json()["length"].as_f64().unwrap()
    };
    assert!((length(&[]) - (2.0 + 2.0 * 2f64.sqrt())).abs() < 1e-9);
    assert_eq!(length(&["--four"]), 6.0);
    assert_eq!(length(&["--four", "--swamp", "inf"]), 8.0);
    let drawn = folder().etho(&["path", "a.map", "0,0", "4,0", "--draw"]).exits(0);
    assert_eq!(drawn.out, "A.#.B#.\n.***.#.\n.....#.\nlength 4.828, 2 turns\n");
}

#[test]
fn no_path_is_an_answer_with_the_nearest_cell() {
    let answer = folder().etho(&["path", "a.map", "0,0", "6,1", "--format", "json"]).exits(1).json();
    assert_eq!((&answer["outcome"], &answer["nearest"]), (&"unreachable".into(), &[4, 1].into()));
    assert!(answer["length"].is_null());
}

#[test]
fn bad_input_is_explained() {
    let folder = folder();
    folder.etho(&["path", "ragged.map", "0,0", "1,0"]).exits(1).says("line 6, column 2: this row has 1 cells");
    folder.etho(&["path", "a.map", "2,0", "1,0"]).exits(1).says("2,0: the start is inside a wall");
    folder.etho(&["path", "a.map", "-1,0", "1,0"]).exits(1).says("the start is off the map");
    folder.etho(&["path", "a.map", "0,0", "7,0"]).exits(1).says("7,0: the goal is off the map");
    folder.etho(&["path", "a.map", "0,0", "NaN,0"]).exits(2).says("expected a column and a row");
    folder.etho(&["path", "a.map", "0,0", "1,0", "--radius", "NaN"]).exits(2).says("the radius must be");
    folder.etho(&["path", "none.map", "0,0", "1,0"]).exits(2).says("cannot read");
}
