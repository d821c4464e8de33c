//! The handler of `ListPresets`.

use sweepers_api::pb::{self, ListPresetsRequest, ListPresetsResponse};
use sweepers_game::{Level, Mode, Options, Preset, Skill};
use tonic::Status;

use crate::identity::Caller;
use crate::rpc::Service;
use crate::rpc::shared::dispatch::Handle;

impl Handle<ListPresetsResponse> for ListPresetsRequest {
    async fn handle(self, _: &Service, _: Caller) -> Result<ListPresetsResponse, Status> {
        let presets = Preset::ALL.iter().map(|preset| pb::Preset {
            name: preset.name.to_owned(),
            width: preset.size.width(),
            height: preset.size.height(),
            mines: preset.mines,
        });
        let suggested = Mode::ALL
            .iter()
            .map(|&mode| Options::suggested(mode).into());
        let bots = Level::ALL.iter().map(|&level| pb::BotPreset {
            level: pb::BotLevel::from(level).into(),
            name: level.name().to_owned(),
            pace: level.pace(),
            description: Skill::of(level).describe(),
        });
        Ok(ListPresetsResponse {
            presets: presets.collect(),
            suggested: suggested.collect(),
            solo: Some(Options::solo().into()),
            bots: bots.collect(),
        })
    }
}
