//! A drawn plot as the bytes of a file.

use std::io;

use kuva::backend::raster::RasterBackend;
use kuva::backend::svg::SvgBackend;
use kuva::render::render::Scene;

const PIXELS_PER_POINT: f32 = 2.0;

/// The format of a plot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ImageFormat {
    Png,
    Svg,
}

impl ImageFormat {
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Svg => "svg",
        }
    }

    pub(crate) fn encode(self, scene: &Scene) -> io::Result<Vec<u8>> {
        match self {
            Self::Png => RasterBackend::new()
                .with_scale(PIXELS_PER_POINT)
                .render_scene(scene)
                .map_err(io::Error::other),
            Self::Svg => Ok(SvgBackend::new().render_scene(scene).into_bytes()),
        }
    }
}
