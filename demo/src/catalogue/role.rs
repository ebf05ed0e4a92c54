//! What a column can mean, and how the command line says so.

use std::str::FromStr;

use super::heading::{self, Unit};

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
        ROLES[self as usize].1.split(' ').next().unwrap_or_default()
    }

    pub(super) fn suggested_by(name: &str) -> Option<Self> {
        let found = ROLES.iter().find(|(_, spellings)| spellings.split(' ').any(|s| s == name));
        found.map(|&(role, _)| role)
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

/// One `--column ROLE=HEADING`.
#[derive(Clone, Debug)]
pub(crate) struct RoleChoice {
    pub(super) role: Role,
    /// It may state a unit. Empty leaves the role without a column.
    pub(super) heading: String,
}

impl FromStr for RoleChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (role, heading) = text.split_once('=').ok_or("expected ROLE=HEADING")?;
        let (name, unit) = heading::split(role);
        let roles = || format!("the roles are {}", ROLES.map(|(role, _)| role.name()).join(", "));
        let role =
            Role::suggested_by(&name).filter(|_| unit == Unit::Unstated).ok_or_else(roles)?;
        Ok(Self { role, heading: heading.trim().to_owned() })
    }
}
