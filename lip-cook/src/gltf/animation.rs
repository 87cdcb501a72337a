//! Cooks skins and animations.

use super::{
    cooker::ModelCooker,
    document::{ABSENT, extras},
    objects::{Object, checked, lookup, valid},
};
use anyhow::{Context, Result, ensure};
use glam::Mat4;
use gltf::json::{self, accessor::Type, animation, validation::Checked};
use lip_assets::{Animation, Channel, Interpolation, Joint, Property, Skin};

/// A channel, or why it is left out.
type ChannelOrReason = Result<Channel, String>;

impl ModelCooker<'_, '_> {
    pub(super) fn skin(&mut self, index: usize, skin: &json::Skin) -> Result<Skin> {
        let (root, count) = (self.root, skin.joints.len());
        let matrices = match skin.inverse_bind_matrices {
            Some(index) => self.floats(index, Type::Mat4).context("inverseBindMatrices")?,
            None => Mat4::IDENTITY.to_cols_array().repeat(count),
        };
        let matrices = matrices.as_chunks().0;
        let found = matrices.len();
        ensure!(found >= count, "it has {found} inverse bind matrices for {count} joints");
        let joints = skin.joints.iter().zip(matrices);
        let joints = joints
            .map(|(&node, &inverse_bind)| Ok(Joint { node: checked(root, node)?, inverse_bind }));
        Ok(Skin {
            name: skin.title(),
            skeleton: skin.skeleton.map(|node| checked(root, node)).transpose()?.into(),
            joints: joints.collect::<Result<_>>()?,
            extras: extras(&self.json["skins"][index]),
        })
    }

    pub(super) fn animation(
        &mut self,
        index: usize,
        animation: &json::Animation,
    ) -> Result<Animation> {
        let mut channels = Vec::new();
        for (number, channel) in animation.channels.iter().enumerate() {
            match self
                .channel(channel, &animation.samplers)
                .with_context(|| format!("channels[{number}]"))?
            {
                Ok(channel) => channels.push(channel),
                Err(why) => self.warn(format_args!(
                    "animations[{index}].channels[{number}] is left out, since {why}"
                )),
            }
        }
        Ok(Animation {
            name: animation.title(),
            duration: channels.iter().filter_map(|it| it.times.last().copied()).fold(0.0, f32::max),
            channels: channels.into(),
            extras: extras(&self.json["animations"][index]),
            ..Animation::default()
        })
    }

    fn channel(
        &mut self,
        channel: &animation::Channel,
        samplers: &[animation::Sampler],
    ) -> Result<ChannelOrReason> {
        let (node, sampler) = (channel.target.node, channel.sampler);
        let sampler = samplers.get(sampler.value()).with_context(|| {
            format!("samplers[{sampler}] is out of range: the animation has {}", samplers.len())
        })?;
        if node.value() == ABSENT {
            return Ok(Err("it moves no node".into()));
        }
        let Checked::Valid(path) = channel.target.path else {
            return Ok(Err("its path is not translation, rotation, scale or weights".into()));
        };
        let (property, shape, width) = match path {
            animation::Property::Translation => (Property::Translation, Type::Vec3, 3),
            animation::Property::Rotation => (Property::Rotation, Type::Vec4, 4),
            animation::Property::Scale => (Property::Scale, Type::Vec3, 3),
            animation::Property::MorphTargetWeights => {
                (Property::Weights, Type::Scalar, self.morph_targets(lookup(self.root, node)?)?)
            }
        };
        if width == 0 {
            return Ok(Err(format!("nodes[{node}] has no morph targets")));
        }
        if lookup(self.root, sampler.input)?.count.0 == 0 {
            return Ok(Err("it has no keys".into()));
        }
        let interpolation = match valid(sampler.interpolation, "interpolation")? {
            animation::Interpolation::Step => Interpolation::Step,
            animation::Interpolation::Linear => Interpolation::Linear,
            animation::Interpolation::CubicSpline => Interpolation::CubicSpline,
        };
        let times = self.floats(sampler.input, Type::Scalar).context("input")?;
        let values = self.floats(sampler.output, shape).context("output")?;
        let (keys, found, per_key) =
            (times.len(), values.len(), width * interpolation.values_per_key());
        if keys.checked_mul(per_key) != Some(found) {
            return Ok(Err(format!(
                "accessors[{}] has {found} numbers for {keys} keys of {per_key} each",
                sampler.output
            )));
        }
        let mut keys = Vec::from_iter(times.into_iter().zip(values.chunks(per_key)));
        if !keys.is_sorted_by_key(|key| key.0) {
            self.warn(format_args!(
                "the times in accessors[{}] go backwards, so their keys are sorted",
                sampler.input
            ));
            keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        Ok(Ok(Channel {
            node: checked(self.root, node)?,
            property,
            interpolation,
            times: keys.iter().map(|key| key.0).collect(),
            values: keys.iter().flat_map(|key| key.1).copied().collect(),
        }))
    }
}
