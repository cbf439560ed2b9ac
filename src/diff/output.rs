//! An output is judged by the rules for an input, reversed: there, more allowed is the harm.

use super::{Delta, Wording};
use crate::rules::Rule;

pub(super) fn reversed(mut delta: Delta) -> Delta {
    use Rule::*;
    let predicate = match delta.rule {
        RequiredParamAdded | OptionalParamAdded => Some("added"),
        ParamNowRequired => Some("is now promised"),
        ParamNowOptional => Some("is no longer promised"),
        ObjectClosed => Some("no longer has undeclared keys"),
        _ => None,
    };
    if let Some(predicate) = predicate {
        delta.wording = Wording::Subject(predicate.to_owned());
    }
    delta.rule = match delta.rule {
        ParamRemoved => OutputRemoved,
        ParamNowOptional => OutputNowOptional,
        TypeChanged | TypeWidened if delta.loosens => OutputTypeChanged,
        EnumNarrowed | ConstraintTightened if delta.loosens => OutputWidened,
        EnumBroadened | ConstraintRelaxed | VariantAdded => OutputWidened,
        RequiredParamAdded | OptionalParamAdded | ParamNowRequired | TypeChanged | EnumNarrowed
        | ConstraintTightened | ObjectClosed | VariantRemoved => OutputExtended,
        ImperativeRemoved => DescriptionEdited,
        DefaultChanged => MetadataEdited,
        other => other,
    };
    delta
}
