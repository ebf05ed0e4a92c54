//! Parts made of flat discs. A world unit is a pixel, and z is the depth.
//!
//! The numbers have few bits, so that no result depends on rounding.

use becalm_picking::glam::{Mat4, Vec3, Vec4};
use becalm_picking::*;
use fastrand::Rng;

pub(crate) const SIZE: [u32; 2] = [128, 64];
pub(crate) const POINT_PX: f32 = 2.5;
pub(crate) const ALWAYS: Rule = Rule::Always { writes_depth: false };

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Points,
    Solids,
    /// They are drawn after the others, and write no depth.
    Panes,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Disc {
    pub(crate) centre: Vec3,
    pub(crate) radius_px: f32,
    /// It shows until the next frame.
    pub(crate) is_removed: bool,
}

impl Disc {
    /// At the middle of a pixel.
    pub(crate) fn new([x, y]: [u32; 2], depth: f32, radius_px: f32) -> Self {
        let centre = Vec3::new(x as f32 + 0.5, y as f32 + 0.5, depth);
        Self { centre, radius_px, is_removed: false }
    }

    pub(crate) fn point(pixel: [u32; 2], depth: f32) -> Self {
        Self::new(pixel, depth, POINT_PX)
    }

    pub(crate) fn wall(depth: f32) -> Self {
        Self::new([0, 0], depth, 500.0)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub(crate) source: Source,
    pub(crate) kind: Kind,
    pub(crate) discs: Vec<Disc>,
    /// What it says that it draws.
    pub(crate) listed: Option<Vec<Source>>,
    pub(crate) revision: u64,
    pub(crate) identity: u64,
    pub(crate) lists_objects: bool,
    /// The rule that it tells and draws by, in place of that of its kind.
    pub(crate) rule: Option<Rule>,
    pub(crate) judges_by_centre: bool,
    /// The discs that it draws whatever a search gives.
    pub(crate) unindexed: Vec<u32>,
    indexes: Option<(PointIndex, BoundsIndex)>,
}

impl Group {
    pub(crate) fn new(source: u32, kind: Kind, discs: impl Into<Vec<Disc>>) -> Self {
        let source = Source::new(source);
        let listed = Some(vec![source]);
        Self {
            source,
            kind,
            discs: discs.into(),
            listed,
            revision: 0,
            identity: 0,
            lists_objects: true,
            rule: None,
            judges_by_centre: false,
            unindexed: Vec::new(),
            indexes: None,
        }
    }

    pub(crate) fn indexed(mut self) -> Self {
        let points = PointIndex::build(self.discs.iter().map(|disc| (disc.centre, 0.0))).unwrap();
        let mut bounds = BoundsIndex::default();
        let place = |disc: &Disc| Bounds::of_segment(disc.centre, disc.centre, 0.0);
        bounds.update((0..).zip(self.discs.iter().map(place)));
        self.indexes = Some((points, bounds));
        self
    }

    /// Clusters with many equal depths, some of them dense enough for a search of bounds to expect a hit.
    pub(crate) fn random(random: &mut Rng, source: u32) -> Self {
        let kind = random.choice([Kind::Points, Kind::Points, Kind::Solids, Kind::Panes]).unwrap();
        let middle = SIZE.map(|side| (side / 2 - 10 + random.u32(..20)) as f32);
        let spread_px = random.choice([3, 6, 30, 128]).unwrap();
        let largest_px = if kind == Kind::Points { 0 } else { random.choice([2, 9]).unwrap() };
        let count = random.choice([0, 5, 40, 150]).unwrap();
        let disc = |_| {
            let [x, y] =
                middle.map(|at| at + random.i32(-2 * spread_px..=2 * spread_px) as f32 / 4.0);
            let centre = Vec3::new(x, y, random.u32(1..8) as f32 / 8.0);
            let radius_px =
                if kind == Kind::Points { POINT_PX } else { random.u32(..largest_px) as f32 + 0.6 };
            Disc { centre, radius_px, is_removed: false }
        };
        let group = Self::new(source, kind, Vec::from_iter((0..count).map(disc)));
        let told = [Rule::Solid(Ties::First), Rule::Solid(Ties::Last), Rule::Blended, ALWAYS];
        let group = Self { rule: random.choice(told).filter(|_| random.bool()), ..group };
        if random.u8(..4) == 0 { group } else { group.indexed() }
    }

    /// The same objects, each moved a little.
    pub(crate) fn scattered(&self, random: &mut Rng) -> Self {
        let mut moved = Self { revision: self.revision + 1, ..self.clone() };
        for disc in &mut moved.discs {
            disc.centre += Vec3::new(random.i32(-6..=6) as f32, random.i32(-6..=6) as f32, 0.0);
        }
        if self.indexes.is_some() { moved.indexed() } else { moved }
    }

    pub(crate) fn drawn_by(&self) -> Rule {
        let own = if self.kind == Kind::Panes { Rule::Blended } else { Rule::Solid(Ties::First) };
        self.rule.unwrap_or(own)
    }

    /// Its depth test, for depths that are larger when farther.
    pub(crate) fn passes(&self, own: f32, stored: f32) -> bool {
        match self.drawn_by() {
            Rule::Always { .. } => true,
            Rule::Solid(Ties::Last) => own <= stored,
            _ => own < stored,
        }
    }

    pub(crate) fn writes_depth(&self) -> bool {
        matches!(self.drawn_by(), Rule::Solid(_) | Rule::Always { writes_depth: true })
    }

    pub(crate) fn object(&self, index: u32) -> Object {
        IdLayout::default().name(self.source, index, 0).unwrap()
    }

    pub(crate) fn numbered(&self) -> impl DoubleEndedIterator<Item = (u32, &Disc)> {
        self.discs.iter().enumerate().map(|(index, disc)| (index as u32, disc))
    }

    /// What it draws in a turn: indices, and the padding of its points.
    pub(crate) fn candidates(&self, turn: &mut Turn<'_>) -> (Vec<u32>, f32) {
        let search = &mut turn.search;
        let drawing = |rule| Drawing { source: self.source, rule, has_tags: false };
        let told = self.rule.map(|rule| search.tell(drawing(rule)));
        if let Some(objects) = turn.objects {
            return (objects.iter().map(|object| object.index).collect(), 0.0);
        }
        let is_due = told.unwrap_or_else(|| {
            search.probe().includes(self.source)
                && (self.kind != Kind::Panes || search.is_blended_phase())
        });
        if !is_due {
            search.culled_from(self.source, 0, 0);
            return (Vec::new(), 0.0);
        }
        let padding_px = if self.kind == Kind::Points { search.pad(self.source) } else { 0.0 };
        let found = self.indexes.as_ref().and_then(|(points, bounds)| {
            if self.kind != Kind::Points {
                let margin_px = self.discs.iter().map(|disc| disc.radius_px).fold(0.0, f32::max);
                return search.bounds(self.source, bounds, margin_px);
            }
            let query = search.point_query(SizeBound::fixed(POINT_PX + padding_px));
            let cover =
                |splat: Splat| Cover::Solid { radius_px: self.radius_px(splat.index, padding_px) };
            search.points(self.source, points, &query, cover)
        });
        let left_out = search.probe().left_out(self.source);
        let all =
            || (0..self.discs.len() as u32).filter(|index| !left_out.contains(index)).collect();
        ([found.unwrap_or_else(all), self.unindexed.clone()].concat(), padding_px)
    }

    pub(crate) fn radius_px(&self, index: u32, padding_px: f32) -> f32 {
        let disc = &self.discs[index as usize];
        if disc.is_removed { disc.radius_px } else { disc.radius_px + padding_px }
    }
}

impl Part for Group {
    fn contains(&self, object: &Object) -> bool {
        let disc = self.discs.get(object.index as usize);
        object.source == self.source && object.tag == 0 && disc.is_some_and(|disc| !disc.is_removed)
    }

    fn sources(&self) -> Option<Vec<Source>> {
        self.listed.clone()
    }

    fn revision(&self) -> u64 {
        self.revision
    }

    fn identity(&self) -> u64 {
        self.identity
    }

    fn objects_at(&self, probe: &Probe<'_>, _: usize) -> Result<Vec<(Object, f32)>, String> {
        let mut all =
            Vec::from_iter(self.numbered().map(|(at, disc)| (self.object(at), disc.centre.z)));
        if probe.config().order == Order::Painter || self.rule == Some(ALWAYS) {
            all.reverse();
        }
        self.lists_objects.then_some(all).ok_or("no `objects_at`".into())
    }

    fn centre_of(&self, object: &Object) -> Option<[f32; 3]> {
        self.judges_by_centre.then(|| self.discs[object.index as usize].centre.into())
    }

    fn objects_in(&self, _: &Probe<'_>, lasso: &Lasso) -> Result<Vec<Object>, String> {
        let inside = self.numbered().filter(|(_, disc)| lasso.contains(disc.centre));
        Ok(inside.map(|(index, _)| self.object(index)).collect())
    }
}

pub(crate) fn parts(groups: &[Group]) -> Vec<&dyn Part> {
    groups.iter().map(|group| group as &dyn Part).collect()
}

/// The camera, as a host of this clip space has it.
pub(crate) fn view([width, height]: [u32; 2], clip_space: ClipSpace, rows: Rows) -> View {
    let up = if clip_space == ClipSpace::Vulkan { -1.0 } else { 1.0 };
    let near = if clip_space == ClipSpace::OpenGl { -1.0 } else { 0.0 };
    let mut matrix =
        Mat4::from_scale(Vec3::new(2.0 / width as f32, -2.0 * up / height as f32, 1.0 - near));
    matrix.w_axis = Vec4::new(-1.0, up, near, 1.0);
    View::new(matrix, Viewport::whole(width, height), 1.0).unwrap().drawn_with(clip_space, rows)
}

/// Indexed points of source 0, at one depth.
pub(crate) fn stars(pixels: &[[u32; 2]]) -> Group {
    let discs = Vec::from_iter(pixels.iter().map(|&pixel| Disc::point(pixel, 0.5)));
    Group::new(0, Kind::Points, discs).indexed()
}
