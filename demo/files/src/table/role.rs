//! What a column can mean, and how the command line says so.

use std::{fmt, str::FromStr};

use super::heading::{Heading, Unit};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    X,
    Y,
    Z,
    Ra,
    Dec,
    Distance,
    Redshift,
    Parallax,
    Cz,
    Name,
    Radius,
    Magnitude,
    AbsoluteMagnitude,
    BlueMagnitude,
    ColorIndex,
    Color,
    Red,
    Green,
    Blue,
}

/// The bare headings that suggest each role, in the enum's order. An earlier spelling wins, and
/// the first is the role's name.
pub(super) const ROLES: [(Role, &str); 19] = [
    (Role::X, "x"),
    (Role::Y, "y"),
    (Role::Z, "z"),
    (Role::Ra, "ra raj2000 ra2000 radeg rightascension"),
    (Role::Dec, "dec de decj2000 dej2000 dec2000 dedeg decdeg decl declination"),
    (Role::Distance, "distance dist d"),
    (Role::Redshift, "redshift redshiftz zspec"),
    (Role::Parallax, "parallax plx"),
    (Role::Cz, "cz"),
    (Role::Name, "name objectname object designation label id"),
    (Role::Radius, "radius"),
    (Role::Magnitude, "magnitude mag apparentmagnitude vmag gmag"),
    (Role::AbsoluteMagnitude, "absolutemagnitude absmagnitude absmag"),
    (Role::BlueMagnitude, "bmag"),
    (Role::ColorIndex, "bv"),
    (Role::Color, "color colour"),
    (Role::Red, "red r"),
    (Role::Green, "green g"),
    (Role::Blue, "blue b"),
];

pub(super) const AXES: [Role; 3] = [Role::X, Role::Y, Role::Z];
/// Each of these gives a distance. The first that a file has is taken.
pub(super) const DISTANCES: [Role; 4] = [Role::Distance, Role::Redshift, Role::Parallax, Role::Cz];
pub(super) const CHANNELS: [Role; 3] = [Role::Red, Role::Green, Role::Blue];

impl Role {
    pub(super) fn name(self) -> &'static str {
        self.spellings().next().unwrap_or_default()
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        ROLES.into_iter().map(|(role, _)| role)
    }

    pub(super) fn spellings(self) -> impl Iterator<Item = &'static str> {
        let (role, spellings) = ROLES[self as usize];
        debug_assert_eq!(role, self, "the table is indexed by role, so it keeps the enum's order");
        spellings.split(' ')
    }

    pub(super) fn suggested_by(name: &str) -> Option<Self> {
        Self::all().find(|role| role.spellings().any(|spelling| spelling == name))
    }

    /// Whether choosing a column for this role says not to guess one for another.
    pub(super) fn displaces(self, other: Self) -> bool {
        match self {
            Self::X | Self::Y => other == Self::Ra,
            Self::Red => other == Self::Color,
            _ => DISTANCES.contains(&self) && (DISTANCES.contains(&other) || AXES.contains(&other)),
        }
    }

    /// Whether a column in this unit can be this quantity.
    pub(super) fn accepts(self, unit: Unit) -> bool {
        use Role::*;
        match (self, unit) {
            (X | Y | Z | Name | Color, _) | (_, Unit::Unstated | Unit::Unknown) => true,
            (Ra | Dec | Parallax, Unit::Degrees(_)) | (Cz, Unit::KmPerSecond) => true,
            (Distance | Radius, Unit::Parsecs(_)) | (ColorIndex, Unit::Magnitudes) => true,
            // In `mag_h` the H band reads as hours.
            (Magnitude | AbsoluteMagnitude | BlueMagnitude, Unit::Magnitudes | Unit::HOURS) => true,
            _ => false,
        }
    }
}

/// Says what a column means. It is parsed from `ROLE=HEADING`, as `--column` takes it.
#[derive(Clone, Debug)]
pub struct RoleChoice {
    pub(super) role: Role,
    /// It may state a unit. Empty leaves the role without a column.
    pub(super) heading: String,
}

impl RoleChoice {
    /// A line break in a heading cannot be typed, and is not needed to find its column.
    pub(super) fn new(role: Role, heading: &str) -> Self {
        Self { role, heading: heading.trim().replace(char::is_control, " ") }
    }

    /// Names the column at `index` by its number, which counts from 1.
    pub(super) fn numbered(role: Role, index: usize) -> Self {
        Self { role, heading: (index + 1).to_string() }
    }

    /// Such as `x=1 y=2`.
    pub(super) fn list(choices: &[Self]) -> String {
        Vec::from_iter(choices.iter().map(Self::to_string)).join(" ")
    }

    /// Whether this gives the first coordinate, and so says where the position is.
    pub(super) fn leads_position(&self) -> bool {
        matches!(self.role, Role::X | Role::Ra)
    }

    pub(super) fn is_numbered(&self) -> bool {
        Heading::new(&self.heading).name.parse::<u8>().is_ok()
    }

    /// The argument as it is typed in a shell, in quotes only if it needs them.
    pub(super) fn argument(&self) -> String {
        let is_plain = self.heading.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        if is_plain { format!("--column {self}") } else { self.quoted_argument() }
    }

    /// The argument in quotes, which set it off in a sentence.
    pub(super) fn quoted_argument(&self) -> String {
        // Double quotes work on Windows too, but a Unix shell acts on these inside them.
        if self.heading.contains(['"', '$', '`', '\\', '!']) {
            format!("--column '{}'", self.to_string().replace('\'', r"'\''"))
        } else {
            format!("--column \"{self}\"")
        }
    }
}

impl fmt::Display for RoleChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.role.name(), self.heading)
    }
}

impl FromStr for RoleChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (role, heading) = text.split_once('=').ok_or("expected ROLE=HEADING")?;
        let Heading { name, unit } = Heading::new(role);
        match Role::suggested_by(&name) {
            Some(role) if unit == Unit::Unstated => Ok(Self::new(role, heading)),
            _ => {
                let names = Vec::from_iter(Role::all().map(Role::name));
                Err(format!("the roles are {}", names.join(", ")))
            }
        }
    }
}
