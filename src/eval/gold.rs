//! Where gold data came from.

use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::table::Account;

/// Which data a result was scored on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gold {
    /// The file's name without its folder, or a word such as `drawn` for items that came from no file.
    pub name: String,
    /// A digest of the items, which does not depend on how the file was saved.
    pub digest: String,
    /// For a table, the columns that were used and the lines that were passed over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<Account>,
}

impl Gold {
    /// Describes `items` that have this name, or came from this file.
    pub fn new(origin: impl AsRef<Path>, items: &impl Serialize) -> Self {
        Self { name: file_name(origin.as_ref()), digest: digest(items), table: None }
    }

    /// Notes how the items' table was read.
    pub(super) fn read_as(&mut self, account: Account) {
        // JSON cannot hold a name that is not UTF-8.
        let file = account.file.to_string_lossy().into_owned().into();
        self.table = Some(Account { file, ..account });
    }
}

pub(super) fn digest(value: &impl Serialize) -> String {
    format!("{:016x}", xxh3_64(&serde_json::to_vec(value).expect("plain data")))
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
