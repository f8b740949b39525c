//! A problem as JSON, and its fingerprint.

mod read;
pub(crate) mod settings;
mod write;

use std::path::Path;

use kinetra_sim::formats::{Place, decode, parse_json, read_bytes};
use kinetra_sim::{Result, write_atomically};

use super::Problem;

const FORMAT_VERSION: u32 = 1;

impl Problem {
    /// The problem with its models, engine and settings, which [`from_json`](Self::from_json) restores exactly.
    pub fn to_json(&self) -> Result<String> {
        self.validate()?;
        self.models.iter().try_for_each(|model| model.whole_sbml().map(drop))?;
        Ok(format!("{:#}", write::problem(self)))
    }

    /// Reads and validates what [`to_json`](Self::to_json) wrote.
    pub fn from_json(text: &str) -> Result<Self> {
        let root = parse_json(text.trim_start_matches('\u{feff}'), "problem", "one that `to_json` wrote")?;
        let problem = read::problem(Place::root(&root))?;
        problem.validate()?;
        Ok(problem)
    }

    /// Reads a JSON file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_json(&decode(&read_bytes(path)?)).map_err(|error| error.within(path.display()))
    }

    /// Writes a JSON file. A failure leaves an existing file as it was.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let text = self.to_json()?;
        write_atomically(path.as_ref(), |file| writeln!(file, "{text}"))
    }

    /// A hash of all but the id, the engine and the settings. It is the same on every machine.
    pub fn fingerprint(&self) -> String {
        // FNV-1a with 128 bits.
        const BASIS: u128 = 0x6c62272e_07bb0142_62b82175_6295c58d;
        const PRIME: u128 = 1 << 88 | 0x13b;
        // A checkout may change the line ends of the SBML.
        let text = write::content(self).to_string().replace("\\r\\n", "\\n");
        let hash = text.bytes().fold(BASIS, |hash, byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME));
        format!("{hash:032x}")
    }
}
