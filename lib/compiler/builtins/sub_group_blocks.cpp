// The block reads and writes of cl_intel_subgroups. Each work-item moves its own elements, which
// the vectoriser joins into one access for the sub-group.

#include "builtins/overload.h"
#include "common/image_functions.h"

using namespace llvm;

namespace weft::builtins {
namespace {

class Block {
public:
  Block(const Overload &overload, Type *data)
      : overload_(overload), builder_(overload.builder), element_(data->getScalarType()),
        lane_(ask("get_sub_group_local_id")) {}

  /// Reads the work-item's element `index`, or writes `value` there.
  Value *access(unsigned index, Value *value) const {
    return overload_.argument(0)->getType()->isPointerTy() ? inBuffer(index, value)
                                                           : inImage(index, value);
  }

private:
  Value *ask(StringRef function) const {
    Library &library = overload_.library;
    return emitCall(builder_, *library.import(*library.find({function}, 0)));
  }

  Value *inBuffer(unsigned index, Value *value) const {
    Value *place = builder_.CreateNUWAdd(
        lane_, builder_.CreateNUWMul(ask("get_max_sub_group_size"), builder_.getInt32(index)));
    Value *address = builder_.CreateGEP(element_, overload_.argument(0),
                                        builder_.CreateZExt(place, builder_.getInt64Ty()));
    // The extensions ask for no more than four bytes, even of a `ulong`.
    const Align alignment(std::min(element_->getIntegerBitWidth() / 8, 4U));
    if (value) return builder_.CreateAlignedStore(value, address, alignment);
    return builder_.CreateAlignedLoad(element_, address, alignment);
  }

  Value *inImage(unsigned index, Value *value) const {
    Elements step(builder_.getInt32Ty(), 2);
    step.set(builder_, 0,
             builder_.CreateMul(lane_, builder_.getInt32(element_->getIntegerBitWidth() / 8)));
    step.set(builder_, 1, builder_.getInt32(index));
    SmallVector<Value *, 3> arguments{overload_.argument(0),
                                      builder_.CreateAdd(overload_.argument(1), step.whole())};
    if (value) arguments.push_back(value);
    return emitCall(builder_,
                    declareImageBytes(*overload_.function.getParent(), arguments[0]->getType(),
                                      element_, value != nullptr),
                    arguments);
  }

  const Overload &overload_;
  IRBuilder<> &builder_;
  Type *element_;
  Value *lane_;
};

} // namespace

bool defineSubGroupBlock(const Overload &overload) {
  const StringRef name = overload.signature.name;
  const bool writes = name.starts_with("intel_sub_group_block_write");
  if (!writes && !name.starts_with("intel_sub_group_block_read")) return false;
  const bool isOfImage =
      overload.has(writes ? "veii" : "iei") &&
      overload.argument(1)->getType() == FixedVectorType::get(overload.builder.getInt32Ty(), 2);
  if (!isOfImage && !overload.has(writes ? "vpi" : "ip")) return false;
  Value *written = writes ? overload.argument(overload.function.arg_size() - 1) : nullptr;
  Type *data = writes ? written->getType() : overload.resultType();
  if (!is_contained({8U, 16U, 32U, 64U}, data->getScalarSizeInBits())) return false;

  const Block block(overload, data);
  Elements read(data->getScalarType(), widthOf(data));
  for (unsigned index = 0; index < widthOf(data); ++index)
    if (writes)
      block.access(index, elementOf(overload.builder, written, index));
    else
      read.set(overload.builder, index, block.access(index, nullptr));
  return overload.returns(writes ? nullptr : read.whole());
}

} // namespace weft::builtins
