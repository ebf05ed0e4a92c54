//! A refusal gives the very arguments that read the file. A real shell splits them here.
#![cfg(unix)]

use std::process::Command;

use super::*;

/// The positions that a refused file gives with the arguments in its refusal.
#[track_caller]
fn as_advised(text: &str) -> Vec<[f64; 3]> {
    let refusal = refusal(text);
    let Some((_, arguments)) = refusal.split_once("These arguments read it: ") else {
        panic!("no advice in {refusal:?} for {text:?}");
    };
    let shell = Command::new("sh").arg("-c").arg(format!("printf '%s\\n' {arguments}")).output();
    let words = String::from_utf8(shell.unwrap().stdout).unwrap();
    let words = Vec::from_iter(words.lines());
    assert!(words.iter().step_by(2).all(|&word| word == "--column"), "{words:?}");
    let columns = Vec::from_iter(words.into_iter().skip(1).step_by(2));
    positions(&read_with(text, &columns).unwrap())
}

#[test]
fn the_advice_names_the_coordinates_and_no_id() {
    for text in [
        "east,north,height\n1.5,2.5,3\n",
        ",east,north,height\n0,1.5,2.5,3\n",
        ",2019,2020,2021\n0,1.5,2.5,3\n",
        ",0,1,2,3,4\n0,1.5,2.5,3,4,5\n",
        "site;visits;east;north;height;depth\na;7;1,5;2,5;3;9\n",
        "east north height\n1,5 2,5 3,0\n",
        "\"east\" \"north\" \"height\"\n\"1\" 1.5 2.5 3\n",
        "site\tmag\teast\tnorth\theight\n\tmag\tm\tm\tm\na b\t9.5\t1.5\t2.5\t3\n",
        "cell,score,PC1,PC2,PC3,PC4\na,0.5,1.5,2.5,3,4\n",
        "z,x,why\n3,1.5,2.5\n",
        "value,value,value\n1.5,2.5,3\n",
        "a (m),b (km),c\n1.5,2.5,3\n",
        "first,1.5,2.5,3\n",
        "A scan of the north wall\n1.5 2.5 3\n",
    ] {
        assert_eq!(as_advised(text), [[1.5, 2.5, 3.0]], "{text}");
    }
    // The heading `Size` would name the first column.
    assert_eq!(as_advised("size,Size,age\n7,1.5,2.5\n"), [[1.5, 2.5, 0.0]]);
    assert_eq!(as_advised(",a,b\n7,1,2\n7,3,4\n"), [[1.0, 2.0, 0.0], [3.0, 4.0, 0.0]]);
}

#[test]
fn the_advice_is_quoted_for_the_shell() {
    for heading in
        ["east (m)", "it's", "\"\"big\"\" one", "$east's", "`a`\\", "a=b; c*", "öst!", "two\nlines"]
    {
        let text = format!("\"{heading}\",north\n1.5,2.5\n");
        assert_eq!(as_advised(&text), [[1.5, 2.5, 0.0]], "{text}");
        assert!(refusal(&text).ends_with("--column y=north"), "{text}");
    }
}

#[test]
fn the_advice_finds_positions_on_the_sky() {
    for text in ["name,alpha,delta,flux\na,06:00:00,+00:00:00,1.5\n", "name,ra,delta\na,90,0\n"] {
        assert_eq!(as_advised(text), [[0.0, 1.0, 0.0]], "{text}");
    }
}

#[test]
fn no_arguments_are_given_where_they_would_fail_or_misread() {
    for text in [
        "town,size\na,2\n",
        "x,y,z\n1,5,2,5,3,5\n",
        "a,b\n1e30,1e30\n",
        "ra dec\n12 30 00 +10 20 30\n",
    ] {
        assert!(!refusal(text).contains("These arguments"), "{}", refusal(text));
    }
}
