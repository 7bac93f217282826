// The parts of transformers, with those that ONNX Runtime's optimiser fuses.
#include <cmath>

#include "onnx/arguments.h"

namespace gltensor::onnx {
namespace {

/// [batch, heads, length, size] from [batch, length, heads times size], unless it is that already.
Tensor by_head(const Tensor& x, std::int64_t heads) {
  if (x.shape().rank() == 4) return x;
  if (heads < 1 || x.shape().rank() != 3 || x.shape()[2] % heads != 0)
    fail(ErrorCode::shape_mismatch, "{} does not have {} heads", x.shape(), heads);
  return transpose(reshape(x, {x.shape()[0], x.shape()[1], heads, x.shape()[2] / heads}), {0, 2, 1, 3});
}

Tensor heads_joined(const Tensor& x) {
  return reshape(transpose(x, {0, 2, 1, 3}), {x.shape()[0], x.shape()[2], x.shape()[1] * x.shape()[3]});
}

/// With each head as often as it takes to make `heads`.
Tensor shared_out(const Tensor& x, std::int64_t heads) {
  const std::int64_t own = x.shape()[1];
  if (own == 0 || heads % own != 0) fail(ErrorCode::shape_mismatch, "{} heads cannot serve {}", own, heads);
  return own == heads ? x : gather(x, positions(heads) / (heads / own), 1);
}

Tensor after(const Tensor& past, const Tensor& now) { return past ? concat({past, now}, 2) : now; }

Tensor affinities(const Arguments& node, const Tensor& query, const Tensor& key) {
  const float scale = node.number("scale", 0);
  return matmul(as_real(query), transpose(as_real(shared_out(key, query.shape()[1])), {0, 1, 3, 2})) *
         (scale != 0 ? scale : 1 / std::sqrt(static_cast<double>(query.shape()[3])));
}

/// Whether each key comes no later than each query, if `earlier` keys came before the first query.
Tensor is_no_later(const Shape& scores, std::int64_t earlier) {
  return positions(scores[3]) <= positions(scores[2], 0, 2) + earlier;
}

Tensor attended(const Tensor& odds, const Tensor& value) {
  return cast(matmul(odds, as_real(shared_out(value, odds.shape()[1]))), value.type());
}

Results import_attention(const Arguments& node) {
  const Tensor past = node.tensor("past_key");
  const Tensor key = after(past, by_head(node.tensor("k"), node.integer("kv_num_heads", 0)));
  const Tensor value = after(node.tensor("past_value"), by_head(node.tensor("v"), node.integer("kv_num_heads", 0)));
  Tensor capped = affinities(node, by_head(node.x(), node.integer("q_num_heads", 0)), key);
  const Tensor plain = capped;
  if (const float cap = node.number("softcap", 0); cap > 0) capped = tanh(capped / cap) * cap;
  Tensor biased = capped;
  if (Tensor mask = node.tensor("attn_mask")) {
    mask = mask.type() == DataType::boolean ? where(mask, 0.0, -HUGE_VAL) : as_real(mask);
    Sizes more(mask.shape().rank());
    if (!more.empty()) more.back() = std::max<std::int64_t>(key.shape()[2] - mask.shape()[-1], 0);
    biased = biased + pad(mask, Sizes(more.size()), more, {.value = -HUGE_VAL});
  }
  if (node.flag("is_causal"))
    biased = where(is_no_later(biased.shape(), past ? past.shape()[2] : 0), biased, -HUGE_VAL);
  if (const Tensor lengths = node.tensor("nonpad_kv_seqlen"))
    biased = where(positions(key.shape()[2]) < aligned(as_int(lengths), 0, 4), biased, -HUGE_VAL);
  const Tensor odds = softmax(biased);
  const Tensor y = attended(odds, value);
  const std::int64_t shown = node.integer("qk_matmul_output_mode", 0);
  return std::vector{node.rank() == 3 ? heads_joined(y) : y, key, value,
                     cast(shown == 0   ? plain
                          : shown == 1 ? capped
                          : shown == 2 ? biased
                                       : odds,
                          node.x().type())};
}

/// For ONNX Runtime's two, from queries, keys and values by head.
Tensor masked_attention(const Arguments& node, const Tensor& query, const Tensor& key, const Tensor& value) {
  Tensor scores = affinities(node, query, key);
  if (node.has("attention_bias")) scores = scores + as_real(node.tensor("attention_bias"));
  const std::int64_t batch = query.shape()[0];
  const std::int64_t keys = key.shape()[2];
  const float penalty = node.number("mask_filter_value", -10000);
  if (const Tensor mask = node.tensor("mask")) {
    Tensor counts;
    if (mask.shape().rank() > 1) {
      counts = reshape(mask, {batch, 1, -1, keys}) > 0;
    } else {
      // Each item's end, and then perhaps its start.
      const Tensor bounds = reshape(mask, {-1, batch, 1, 1, 1});
      if (bounds.shape()[0] > 2) fail(ErrorCode::unsupported, "a mask of {} is not supported", mask.shape());
      counts = positions(keys) < element(bounds, 0, 0);
      if (bounds.shape()[0] == 2) counts = counts & (positions(keys) >= element(bounds, 0, 1));
    }
    scores = scores + where(counts, 0.0, penalty);
  }
  if (node.flag("unidirectional"))
    scores = where(is_no_later(scores.shape(), keys - query.shape()[2]), scores, -HUGE_VAL);
  return heads_joined(attended(softmax(scores), value));
}

Results import_projected_attention(const Arguments& node) {
  if (node.flag("do_rotary") || node.flag("past_present_share_buffer"))
    fail(ErrorCode::unsupported, "rotation and a shared buffer are not supported");
  Tensor all = matmul(node.x(), node.tensor("weights"));
  if (node.has("bias")) all = all + node.tensor("bias");
  std::vector<Tensor> parts = split(all, node.integers("qkv_hidden_sizes", 3, all.shape()[-1] / 3), -1);
  const Tensor past = node.tensor("past");
  for (int i = 0; i < 3; ++i)
    parts[i] = after(past && i > 0 ? element(past, 0, i - 1) : Tensor(), by_head(parts[i], node.integer("num_heads")));
  const Tensor y = masked_attention(node, parts[0], parts[1], parts[2]);
  return node.outputs() < 2 ? std::vector{y} : std::vector{y, stacked({parts[1], parts[2]}, 0)};
}

Results import_multi_head_attention(const Arguments& node) {
  const std::int64_t heads = node.integer("num_heads");
  std::int64_t offset = 0;
  const auto biased = [&](const char* name) {
    const Tensor x = node.tensor(name);
    const std::int64_t width = x.shape().rank() == 4 ? x.shape()[1] * x.shape()[3] : x.shape()[-1];
    const std::int64_t start = std::exchange(offset, offset + width);
    return by_head(node.has("bias") && x.shape().rank() == 3 ? x + slice(node.tensor("bias"), {0, start, offset}) : x,
                   heads);
  };
  const Tensor query = biased("query");
  const Tensor key = after(node.tensor("past_key"), biased("key"));
  const Tensor value = after(node.tensor("past_value"), biased("value"));
  return std::vector{masked_attention(node, query, key, value), key, value};
}

Tensor import_rotary_embedding(const Arguments& node) {
  const Tensor x = by_head(node.x(), node.integer("num_heads", 0));
  const std::int64_t given = node.integer("rotary_embedding_dim", 0);
  const std::int64_t width = given == 0 ? x.shape()[3] : given;
  const auto table = [&](const char* name) {
    return unsqueeze(
        node.has("position_ids") ? gather(node.tensor(name), node.tensor("position_ids")) : node.tensor(name), 1);
  };
  const bool interleaved = node.flag("interleaved");
  const Tensor first = interleaved ? slice(x, {3, 0, width, 2}) : slice(x, {3, 0, width / 2});
  const Tensor second = interleaved ? slice(x, {3, 1, width, 2}) : slice(x, {3, width / 2, width});
  const Tensor turned =
      stacked({table("cos") * first - table("sin") * second, table("sin") * first + table("cos") * second},
              interleaved ? 4 : 3);
  const Tensor y =
      concat({reshape(turned, {x.shape()[0], x.shape()[1], x.shape()[2], width}), slice(x, {3, width})}, 3);
  return node.rank() == 3 ? heads_joined(y) : y;
}

Results import_linear_attention(const Arguments& node) {
  const std::int64_t heads = node.integer("kv_num_heads");
  const Tensor query = by_head(as_real(node.x()), node.integer("q_num_heads"));
  const Tensor key = by_head(as_real(node.tensor("key")), heads);
  const Tensor value = by_head(as_real(node.tensor("value")), heads);
  const std::string_view rule = node.mode("update_rule");
  if (node.has("decay") != rule.starts_with("gated") || node.has("beta") != rule.ends_with("delta"))
    fail(ErrorCode::bad_file, "its inputs do not suit the rule {}", rule);
  const Tensor decay = node.has("decay") ? exp(by_head(as_real(node.tensor("decay")), heads)) : Tensor();
  const Tensor beta =
      node.has("beta") ? by_head(as_real(node.tensor("beta")), node.tensor("beta").shape()[-1]) : Tensor();
  const Tensor past = node.tensor("past_state");
  Tensor state = past ? as_real(past) : full({key.shape()[0], heads, key.shape()[3], value.shape()[3]}, 0);
  node.spend(query.shape()[2] * 32768);
  std::vector<Tensor> outputs;
  for (std::int64_t time = 0; time < query.shape()[2]; ++time) {
    const auto row = [&](const Tensor& x) { return slice(x, {2, time, time + 1}); };
    const auto column = [&](const Tensor& x) { return transpose(row(x), {0, 1, 3, 2}); };
    if (decay) state = state * column(decay);
    state = keep_fp32(state + column(key) * (beta ? row(beta) * (row(value) - matmul(row(key), state)) : row(value)));
    outputs.push_back(matmul(row(query), shared_out(state, query.shape()[1])));
  }
  const float scale = node.number("scale", 0);
  const Tensor y =
      heads_joined(concat(outputs, 2)) * (scale != 0 ? scale : 1 / std::sqrt(static_cast<double>(query.shape()[3])));
  return std::vector{cast(y, node.x().type()), cast(state, past ? past.type() : node.x().type())};
}

Results import_causal_conv(const Arguments& node) {
  const Tensor weights = node.tensor("weight");
  const std::int64_t reach = weights.shape()[2] - 1;
  const Tensor past = node.tensor("past_state");
  const Tensor whole = past ? concat({past, node.x()}, 2) : pad(node.x(), {0, 0, reach}, {0, 0, 0});
  const Tensor y = conv(whole, weights, node.tensor("bias"), {.groups = node.shape()[1]});
  return std::vector{node.mode("activation") == "none" ? y : y * sigmoid(y),
                     slice(whole, {2, whole.shape()[2] - reach})};
}

}  // namespace

Operators attention_operators() {
  return {
      {"Attention", 23, "q k v attn_mask? past_key? past_value? nonpad_kv_seqlen?",
       "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap softmax_precision", import_attention},
      {"CausalConvWithState", 27, "x weight bias? past_state?", "activation=none|silu|swish", import_causal_conv},
      {"LinearAttention", 27, "query key value past_state? decay? beta?",
       "chunk_size kv_num_heads q_num_heads scale update_rule=gated_delta|linear|gated|delta", import_linear_attention},
      {"RotaryEmbedding", 23, "x cos sin position_ids?", "interleaved num_heads rotary_embedding_dim",
       import_rotary_embedding},
      {"Attention", 1, "x weights bias? mask? past? attention_bias?",
       "do_rotary mask_filter_value num_heads past_present_share_buffer qkv_hidden_sizes scale unidirectional",
       import_projected_attention, kMicrosoft},
      {"MultiHeadAttention", 1, "query key value bias? mask? attention_bias? past_key? past_value?",
       "mask_filter_value num_heads scale unidirectional", import_multi_head_attention, kMicrosoft},
  };
}

}  // namespace gltensor::onnx
