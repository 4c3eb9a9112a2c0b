"""What a training run has to beat: the parts of the shipped model, or of another that was not trained here."""

from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from firesift.models.bundle import archive
from firesift.models.bundle.archive import Bundle, Part
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.training import registry

FROM_ELSEWHERE = "SELECT model_id FROM {} JOIN runs USING (run_id) WHERE job NOT IN ('train', 'severity train')"


@dataclass(frozen=True)
class Rivals:
    name: str
    bundle: Bundle | None
    """The model in use, unless it was trained here."""
    goes: Part | None
    forecast: Part | None
    is_back_test: bool
    """Whether they know what came after the run's last day. Then all of them give way."""

    @classmethod
    def of(cls, connection: Connection, before: datetime | None) -> "Rivals":
        is_due = registry.is_shipped_due(connection)
        model_id = scalar(connection, FROM_ELSEWHERE.format("active_model"))
        bundle = registry.read(connection) if is_due or model_id else None
        outside = bundle or archive.shipped()
        ends = [pd.to_datetime(part["settings"]["trained_until"], utc=True) for part in outside.parts().values()]
        name = "the shipped model"
        if not is_due and scalar(
            connection, "SELECT origin <> 'shipped' FROM model_list WHERE model_id = %s", model_id
        ):
            name = f"model {model_id}"
        if before and before <= max(ends):
            return cls(name, bundle, None, None, is_back_test=True)
        forecast = registry.read_forecast(
            connection, scalar(connection, FROM_ELSEWHERE.format("active_forecast_model"))
        )
        if not scalar(connection, "SELECT true FROM active_forecast_model") and is_due:
            forecast = outside.forecast
        return cls(name, bundle, outside.goes, forecast, is_back_test=False)


def retire_forecasts(connection: Connection) -> None:
    """For a back-test: no forecast from elsewhere stays active, and none of its forecasts stays stored."""
    outsiders = FROM_ELSEWHERE.format("forecast_models")
    if scalar(connection, FROM_ELSEWHERE.format("active_forecast_model")):
        connection.execute(f"DELETE FROM forecast_store WHERE model_id IN ({outsiders})")
        connection.execute("UPDATE forecast_models SET activated_at = NULL")
