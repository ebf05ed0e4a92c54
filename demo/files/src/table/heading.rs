//! Splits a heading such as `RA_J2000 (deg)` into its bare name and its unit.

/// In brackets, these make a column another quantity: `Distance (modulus)` is no distance.
const QUALIFIERS: [&str; 7] = ["err", "error", "sigma", "uncertainty", "modulus", "log", "log10"];

/// The unit that a heading states.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unit {
    Unstated,
    /// An angle of this many degrees.
    Degrees(f64),
    /// A length of this many parsecs.
    Parsecs(f64),
    KmPerSecond,
    Magnitudes,
    /// Something else stands in brackets.
    Unknown,
}

impl Unit {
    pub(super) const HOURS: Self = Self::Degrees(15.0);
    pub(super) const MPC: Self = Self::Parsecs(1e6);

    fn parse(word: &str) -> Option<Self> {
        Some(match word {
            "d" | "dd" | "dms" | "deg" | "degree" | "degrees" | "°" => Self::Degrees(1.0),
            "h" | "hh" | "hms" | "hr" | "hrs" | "hour" | "hours" => Self::HOURS,
            "rad" | "radian" | "radians" => Self::Degrees(1f64.to_degrees()),
            "arcmin" => Self::Degrees(1.0 / 60.0),
            "arcsec" => Self::Degrees(1.0 / 3600.0),
            "mas" => Self::Degrees(1.0 / 3.6e6),
            "mm" => Self::Parsecs(3.240_779e-20),
            "cm" => Self::Parsecs(3.240_779e-19),
            "m" => Self::Parsecs(3.240_779e-17),
            "km" => Self::Parsecs(3.240_779e-14),
            "au" => Self::Parsecs(4.848_137e-6),
            "ly" | "lyr" | "light" => Self::Parsecs(0.306_601),
            "mly" => Self::Parsecs(306_601.0),
            "pc" | "parsec" | "parsecs" => Self::Parsecs(1.0),
            "kpc" => Self::Parsecs(1e3),
            "mpc" => Self::MPC,
            "gpc" => Self::Parsecs(1e9),
            "j2000" | "2000" | "icrs" | "in" => Self::Unstated,
            _ => return None,
        })
    }

    /// The unit that a cell in a row of units states.
    pub(super) fn of_cell(cell: &str) -> Self {
        Self::of_words(&words(&cell.to_lowercase()))
    }

    /// The unit that these words in brackets state. "in" alone may be inches.
    fn of_words(words: &[&str]) -> Self {
        match words {
            [.., "km", "s"] | [.., "km", "s", "1"] => Self::KmPerSecond,
            ["mag"] => Self::Magnitudes,
            ["in"] => Self::Unknown,
            _ => {
                let units = words.iter().map(|word| Self::parse(word).unwrap_or(Self::Unknown));
                units.fold(Self::Unstated, Self::or)
            }
        }
    }

    pub(super) fn is_known(self) -> bool {
        !matches!(self, Self::Unstated | Self::Unknown)
    }

    /// This unit, unless the other says more. Beside parsecs, `h` is Hubble's and means no hours.
    pub(super) fn or(self, other: Self) -> Self {
        let is_hubble = self == Self::HOURS && matches!(other, Self::Parsecs(1.0..));
        if (self.is_known() && !is_hubble) || other == Self::Unstated { self } else { other }
    }

    pub(super) fn differs_from(self, other: Self) -> bool {
        self != other && self != Self::Unstated && other != Self::Unstated
    }
}

/// What a heading says.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Heading {
    /// In lower case, with nothing between its words.
    pub(super) name: String,
    pub(super) unit: Unit,
}

impl Heading {
    pub(super) fn new(cell: &str) -> Self {
        let cell = cell.to_lowercase();
        let (name, bracketed) = cell.split_once(['(', '[']).unwrap_or((&cell, ""));
        let mut name = words(name);
        let bracketed = words(bracketed);
        let mut unit = Unit::of_words(&bracketed);
        // A unit may also be a last word, as in `dist_kpc`, but never the only one.
        while let [_, .., last] = name[..]
            && let Some(trailing) = Unit::parse(last)
        {
            unit = unit.or(trailing);
            name.pop();
        }
        name.extend(bracketed.iter().filter(|word| QUALIFIERS.contains(word)));
        Self { name: name.concat(), unit }
    }
}

fn words(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '°');
    words.filter(|word| !word.is_empty()).collect()
}
