//! Cooks skins and animations.

use super::{
    cooker::Cooker,
    document::ABSENT,
    objects::{Object, lookup, valid},
};
use crate::assets::{Animation, Channel, Interpolation, Joint, Property, Skin};
use anyhow::{Context, Result, ensure};
use gltf::json::{self, accessor::Type, animation};

const IDENTITY: [f32; 16] = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.];

impl Cooker<'_> {
    pub(super) fn skin(&mut self, skin: &json::Skin) -> Result<Skin> {
        let count = skin.joints.len();
        let matrices = match skin.inverse_bind_matrices {
            Some(index) => self.floats(index, Type::Mat4).context("inverseBindMatrices")?,
            None => IDENTITY.repeat(count),
        };
        let matrices = matrices.as_chunks().0;
        let found = matrices.len();
        ensure!(found >= count, "it has {found} inverse bind matrices for {count} joints");
        let joints = skin.joints.iter().zip(matrices);
        let joints =
            joints.map(|(&node, &inverse_bind)| Ok(Joint { node: self.link(node)?, inverse_bind }));
        Ok(Skin {
            name: skin.title(),
            skeleton: self.optional_link(skin.skeleton)?,
            joints: joints.collect::<Result<_>>()?,
        })
    }

    pub(super) fn animation(&mut self, animation: &json::Animation) -> Result<Animation> {
        // A channel with no node belongs to an extension, and glTF says to ignore it.
        let channels = animation.channels.iter().enumerate();
        let channels =
            channels.filter(|(_, it)| it.target.node.value() != ABSENT).map(|(i, it)| {
                self.channel(it, &animation.samplers).with_context(|| format!("channels[{i}]"))
            });
        let channels = channels.collect::<Result<Vec<_>>>()?;
        let duration =
            channels.iter().filter_map(|it| it.times.last().copied()).fold(0.0, f32::max);
        Ok(Animation { name: animation.title(), duration, channels: channels.into() })
    }

    fn channel(
        &mut self,
        channel: &animation::Channel,
        samplers: &[animation::Sampler],
    ) -> Result<Channel> {
        let sampler = samplers.get(channel.sampler.value()).with_context(|| {
            format!(
                "samplers[{}] is out of range: the animation has {}",
                channel.sampler,
                samplers.len()
            )
        })?;
        let node = channel.target.node;
        let (property, shape, width) = match valid(channel.target.path, "path")? {
            animation::Property::Translation => (Property::Translation, Type::Vec3, 3),
            animation::Property::Rotation => (Property::Rotation, Type::Vec4, 4),
            animation::Property::Scale => (Property::Scale, Type::Vec3, 3),
            animation::Property::MorphTargetWeights => {
                (Property::Weights, Type::Scalar, self.morph_targets(lookup(self.root, node)?)?)
            }
        };
        ensure!(width > 0, "it animates the weights of nodes[{node}], which has no morph targets");
        let (interpolation, parts) = match valid(sampler.interpolation, "interpolation")? {
            animation::Interpolation::Step => (Interpolation::Step, 1),
            animation::Interpolation::Linear => (Interpolation::Linear, 1),
            animation::Interpolation::CubicSpline => (Interpolation::CubicSpline, 3),
        };
        let times = self.floats(sampler.input, Type::Scalar).context("input")?;
        ensure!(times.is_sorted(), "the times in accessors[{}] go backwards", sampler.input);
        let values = self.floats(sampler.output, shape).context("output")?;
        let (keys, found, per_key) = (times.len(), values.len(), width * parts);
        ensure!(
            keys.checked_mul(per_key) == Some(found),
            "accessors[{}] has {found} numbers for {keys} keys of {per_key} each",
            sampler.output
        );
        Ok(Channel {
            node: self.link(node)?,
            property,
            interpolation,
            times: times.into(),
            values: values.into(),
        })
    }
}
