//! A refusal offers arguments only where it is sure of them. A real shell splits them here.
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
fn arguments_are_offered_where_the_headings_say_which_column_is_which() {
    for text in [
        "cell,score,PC1,PC2,PC3,PC4\na,0.5,1.5,2.5,3,4\n",
        "Elevation,Northing,Easting\n3,2.5,1.5\n",
        "PC4 PC3 PC2 PC1\n4 3 2,5 1,5\n",
    ] {
        assert_eq!(as_advised(text), [[1.5, 2.5, 3.0]], "{text}");
    }
    for text in [
        "stop_lat,stop_lon\n2.5,1.5\n",
        "id,northing,easting\n7,2.5,1.5\n",
        "\"east\" \"north\"\n\"1\" 1.5 2.5\n",
    ] {
        assert_eq!(as_advised(text), [[1.5, 2.5, 0.0]], "{text}");
    }
}

#[test]
fn the_arguments_are_quoted_for_the_shell() {
    for stem in ["(m)", "it's", "\"\"big\"\" one", "$a's", "`a`\\", "a=b; c*", "öst!", "two\nlines"]
    {
        let text = format!("id,\"east {stem}\",\"north {stem}\"\n7,1.5,2.5\n");
        assert_eq!(as_advised(&text), [[1.5, 2.5, 0.0]], "{text}");
    }
}

#[test]
fn any_other_refusal_lists_the_columns_and_shows_how_to_name_them() {
    for (text, columns) in [
        ("age,mass,flux\n1.5,2.5,3\n", "age, mass, flux"),
        (",2019,2020,2021\n0,1.5,2.5,3\n", "2019, 2020, 2021"),
        ("name,alpha,delta\na,06:00:00,+00:00:00\n", "name, alpha, delta"),
        ("site\tmag\tage\n\tmag\tyr\na b\t9.5\t1.5\n", "site, mag, age"),
        ("mag1,mag2,mag3,mag4\n1,2,3,4\n", "mag1, mag2, mag3, mag4"),
        (",0,1,2,3\n0,1.5,2.5,3,4\n", "0, 1, 2, 3"),
        ("x,y,z\n1,5,2,5,3,5\n", "x, y, z"),
    ] {
        let message = refusal(text);
        assert!(message.contains(&format!("Columns found: {columns}.")), "{message}");
        assert!(message.ends_with("--column ROLE=HEADING or --column ROLE=NUMBER"), "{message}");
    }
}
