//! Finds coordinates among unknown headings: those that are alike but for a part that names an axis,
//! as in `UMAP_1` and `UMAP_2`, `pos_x` and `pos_y`, or `start_lon` and `start_lat`.

use std::collections::HashMap;

use csv::StringRecord;

use super::heading::Heading;
use super::role::{AXES, Role, RoleChoice};
use super::sample::Sample;

/// Longer headings are sentences, and would be slow to compare.
const MAX_HEADING_BYTES: usize = 100;
const DIGITS: &[&str] = &["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];
const LONGITUDES: &[&str] = &["longitude", "lon", "long", "lng"];
const LATITUDES: &[&str] = &["latitude", "lat"];
const HEIGHTS: &[&str] = &["elevation", "height", "up", "z"];
/// A long series of numbered columns is one of axes only if its stem starts with one of these.
const AXIS_STEMS: [&str; 7] = ["pc", "dim", "component", "axis", "coord", "umap", "tsne"];

/// What tells the headings of a family apart. An earlier kind wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Axes {
    /// x, y and z.
    Lettered,
    /// The headings are just longitude and latitude.
    Map,
    /// A count from 0 or 1.
    Numbered,
    /// East and north, or a longitude and a latitude of something.
    Compass,
}

/// Two or more numeric columns whose headings share a stem.
pub(super) struct Family {
    axes: Axes,
    /// In the order of their axes.
    headings: Vec<String>,
}

impl Family {
    /// The likeliest comes first.
    pub(super) fn all(headings: &StringRecord, sample: &Sample) -> Vec<Self> {
        let short = headings.iter().enumerate().filter(|(_, h)| h.len() <= MAX_HEADING_BYTES);
        let names = Vec::from_iter(short.map(|(index, heading)| (spelling(heading), index)));
        let columns = HashMap::<_, _>::from_iter(names.iter().cloned());
        let only = |names: &[&str]| {
            let is_named = |&at: &usize| names.contains(&&*Heading::new(&headings[at]).name);
            match Vec::from_iter((0..headings.len()).filter(is_named))[..] {
                [at] if sample.kind(at).is_number() => Some(headings[at].to_owned()),
                _ => None,
            }
        };
        let mut families = Vec::new();
        if let Some(pair) = only(LONGITUDES).zip(only(LATITUDES)) {
            families.push(Self { axes: Axes::Map, headings: <[_; 2]>::from(pair).into() });
        }
        let height = only(HEIGHTS);
        for (name, _) in &names {
            for (at, _) in name.char_indices() {
                let (before, rest) = name.split_at(at);
                let Some((axes, parts)) = series(before, rest) else { continue };
                let after = &rest[parts[0].len()..];
                let column = |part: &&str| columns.get(&format!("{before}{part}{after}")).copied();
                let numeric = |part| column(part).filter(|&index| sample.kind(index).is_number());
                let is_continuation = parts[0] == "1" && numeric(&"0").is_some();
                let members = parts.iter().map_while(numeric);
                let mut headings = Vec::from_iter(members.map(|index| headings[index].to_owned()));
                if headings.len() >= 2 && !is_continuation {
                    headings.extend(height.clone().filter(|_| parts[0] == "east"));
                    families.push(Self { axes, headings });
                }
            }
        }
        families.sort_by_key(|family| family.axes);
        families
    }

    /// Whether it is the whole position. Of `PC1` to `PC50`, or beside an easting and a northing, the
    /// user may well want other columns.
    pub(super) fn is_whole_position(&self) -> bool {
        self.headings.len() <= AXES.len() && self.axes != Axes::Compass
    }

    pub(super) fn is_map(&self) -> bool {
        self.axes == Axes::Map
    }

    /// Whether the headings say that the columns are axes. `day1` to `day9` do not.
    pub(super) fn names_axes(&self) -> bool {
        let first = spelling(&self.headings[0]);
        self.axes != Axes::Numbered || AXIS_STEMS.iter().any(|stem| first.starts_with(stem))
    }

    /// Gives its first columns the roles x, y and z.
    pub(super) fn choices(&self) -> Vec<RoleChoice> {
        let axes = AXES.into_iter().zip(&self.headings);
        axes.map(|(axis, heading)| RoleChoice::new(axis, heading)).collect()
    }

    /// [`Self::choices`], and then the user's own.
    pub(super) fn with(&self, own: &[RoleChoice]) -> Vec<RoleChoice> {
        let mut choices = self.choices();
        // A height in metres would dwarf a map in degrees.
        if self.is_map() {
            choices.push(RoleChoice::new(Role::Z, ""));
        }
        choices.extend_from_slice(own);
        choices
    }

    pub(super) fn note(&self) -> String {
        let taken = RoleChoice::list(&self.choices());
        let reason =
            if self.is_map() { "to draw a flat map" } else { "whose headings share a stem" };
        format!("Took {taken}, {reason}; --column ROLE=HEADING overrides")
    }
}

/// The parts that name successive axes, if `rest` of a heading starts with the first of them.
fn series(before: &str, rest: &str) -> Option<(Axes, &'static [&'static str])> {
    let is_digit = |c: char| c.is_ascii_digit();
    // The years 2020 and 2021 are no axes.
    let is_lone = !before.ends_with(is_digit) && !rest.chars().nth(1).is_some_and(is_digit);
    let all: [(Axes, &[&str]); 5] = [
        (Axes::Compass, &["lon", "lat"]),
        (Axes::Compass, &["east", "north"]),
        (Axes::Lettered, &["x", "y", "z"]),
        (Axes::Numbered, DIGITS),
        (Axes::Numbered, &DIGITS[1..]),
    ];
    let found = all.into_iter().find(|(_, parts)| rest.starts_with(parts[0]));
    found.filter(|_| is_lone || !rest.starts_with(is_digit))
}

/// The letters and digits alone, so that case, padding and a comment mark make no difference.
fn spelling(heading: &str) -> String {
    let name = heading.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let short = [("latitude", "lat"), ("longitude", "lon"), ("long", "lon"), ("lng", "lon")];
    short.into_iter().fold(name, |name, (long, short)| name.replace(long, short))
}
