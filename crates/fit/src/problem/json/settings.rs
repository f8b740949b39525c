//! Lets the file of a result hold the settings in the form that the file of a problem has.

use kinetra_sim::formats::{Node, Place};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{read, write};
use crate::FitSettings;

pub(crate) fn serialize<S: Serializer>(settings: &FitSettings, serializer: S) -> Result<S::Ok, S::Error> {
    write::settings(settings).serialize(serializer)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<FitSettings, D::Error> {
    let node = Node::deserialize(deserializer)?;
    read::settings(Place::root(&node)).map_err(|error| D::Error::custom(error.within("settings")))
}
