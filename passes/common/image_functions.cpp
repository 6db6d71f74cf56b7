#include "common/image_functions.h"

#include "weft/abi/images.h"

#include <llvm/IR/DerivedTypes.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weft {
namespace {

using enum ImageFunction::Job;

struct Builtin {
  StringRef name;
  ImageFunction function;
  Type::TypeID colour = Type::IntegerTyID;
};

constexpr Builtin builtins[] = {
    {"read_imagef", {Read}, Type::FloatTyID},
    {"read_imageh", {Read}, Type::HalfTyID},
    {"read_imagei", {Read, true}},
    {"read_imageui", {Read}},
    {"write_imagef", {Write}, Type::FloatTyID},
    {"write_imageh", {Write}, Type::HalfTyID},
    {"write_imagei", {Write, true}},
    {"write_imageui", {Write}},
    {"__write_image_integers", {Write, std::nullopt}}, // SPIR-V's
    {"__read_image_bytes", {Read, false, true}},
    {"__write_image_bytes", {Write, false, true}},
    {"get_image_width", {Width}},
    {"get_image_height", {Height}},
    {"get_image_depth", {Depth}},
    {"get_image_array_size", {ArraySize}},
    {"get_image_dim", {Dimensions}},
    {"get_image_channel_order", {Order}},
    {"get_image_channel_data_type", {DataType}},
};

const Builtin *findBuiltin(StringRef symbol) {
  size_t length = 0;
  if (!symbol.consume_front("_Z") || symbol.consumeInteger(10, length)) return nullptr;
  const auto *found = std::ranges::find(builtins, symbol.take_front(length), &Builtin::name);
  return found == std::end(builtins) ? nullptr : found;
}

const TargetExtType *asOpaque(const Type &type, StringRef name) {
  const auto *opaque = dyn_cast<TargetExtType>(&type);
  return opaque && opaque->getName() == name ? opaque : nullptr;
}

bool isSampler(const Type &type) { return asOpaque(type, "spirv.Sampler"); }

/// The parameters of the type are the operands of SPIR-V's OpTypeImage.
enum ImageParameter { Dimensionality, IsDepth, IsArrayed };

cl_mem_object_type imageTypeOf(const TargetExtType &image) {
  const bool arrayed = image.getIntParameter(IsArrayed);
  switch (image.getIntParameter(Dimensionality)) {
  case 0: return arrayed ? CL_MEM_OBJECT_IMAGE1D_ARRAY : CL_MEM_OBJECT_IMAGE1D;
  case 1: return arrayed ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE2D;
  case 2: return CL_MEM_OBJECT_IMAGE3D;
  default: return CL_MEM_OBJECT_IMAGE1D_BUFFER;
  }
}

bool isWords(const Type &type, unsigned count, bool mayBeFloat = false) {
  const auto *vector = dyn_cast<FixedVectorType>(&type);
  const Type &element = *type.getScalarType();
  return (vector ? vector->getNumElements() : 1) == count &&
         (element.isIntegerTy(32) || (mayBeFloat && element.isFloatTy()));
}

bool isColour(const Type &type, const Builtin &builtin) {
  const auto *vector = dyn_cast<FixedVectorType>(&type);
  const Type &element = *type.getScalarType();
  return (!vector || vector->getNumElements() == 4) && element.getTypeID() == builtin.colour &&
         (!element.isIntegerTy() || element.isIntegerTy(32));
}

} // namespace

std::optional<ImageFunction> ImageFunction::named(StringRef symbol) {
  const Builtin *builtin = findBuiltin(symbol);
  return builtin ? std::optional(builtin->function) : std::nullopt;
}

bool isImageBuiltin(const Function &function) {
  if (!function.isDeclaration() || function.arg_empty()) return false;
  const ArrayRef<Type *> parameters = function.getFunctionType()->params();
  const Type &result = *function.getReturnType();
  if (isSampler(result)) return function.getName() == samplerLiteralSymbol;
  const TargetExtType *image = asOpaque(*parameters[0], "spirv.Image");
  const Builtin *builtin = image ? findBuiltin(function.getName()) : nullptr;
  if (!builtin) return false;

  // A program may declare anything under a built-in's name.
  const cl_mem_object_type type = imageTypeOf(*image);
  const unsigned coordinates = PowerOf2Ceil(dimensionsOf(type) + isArray(type));
  if (builtin->function.movesBytes) {
    const bool writes = builtin->function.job == Write;
    const Type &word = writes ? *parameters.back() : result;
    return type == CL_MEM_OBJECT_IMAGE2D && parameters.size() == 2U + writes &&
           isWords(*parameters[1], 2) && result.isVoidTy() == writes && word.isIntegerTy() &&
           is_contained({8U, 16U, 32U, 64U}, word.getIntegerBitWidth());
  }
  switch (builtin->function.job) {
  case Read: {
    const bool sampled = parameters.size() == 3 && isSampler(*parameters[1]);
    return (sampled || parameters.size() == 2) && isColour(result, *builtin) &&
           isWords(*parameters.back(), coordinates, sampled);
  }
  case Write:
    return parameters.size() == 3 && isWords(*parameters[1], coordinates) &&
           isColour(*parameters[2], *builtin) && result.isVoidTy();
  case Dimensions:
    return parameters.size() == 1 && isWords(result, dimensionsOf(type) == 3 ? 4 : 2);
  default: return parameters.size() == 1 && result.isIntegerTy();
  }
}

Function &declareImageBytes(Module &module, Type *image, Type *word, bool writes) {
  LLVMContext &context = module.getContext();
  SmallVector<Type *, 3> parameters{image, FixedVectorType::get(Type::getInt32Ty(context), 2)};
  if (writes) parameters.push_back(word);
  std::string symbol = writes ? "_Z19__write_image_bytes." : "_Z18__read_image_bytes.";
  raw_string_ostream(symbol) << *word << '.' << *image;
  auto *type = FunctionType::get(writes ? Type::getVoidTy(context) : word, parameters, false);
  return *cast<Function>(module.getOrInsertFunction(symbol, type).getCallee());
}

bool describeImageArgument(const Type &type, ArgumentInfo &info) {
  if (isSampler(type)) {
    info.kind = ArgumentKind::Sampler;
    info.size = info.alignment = sizeof(uint32_t);
    return true;
  }
  const TargetExtType *image = asOpaque(type, "spirv.Image");
  if (!image) return false;
  info.kind = ArgumentKind::Image;
  info.addressSpace = CL_KERNEL_ARG_ADDRESS_GLOBAL;
  info.size = sizeof(ImageSlot);
  info.alignment = alignof(ImageSlot);
  info.imageType = imageTypeOf(*image);
  info.isDepthImage = image->getIntParameter(IsDepth) == 1;
  return true;
}

unsigned dimensionsOf(cl_mem_object_type type) {
  if (type == CL_MEM_OBJECT_IMAGE3D) return 3;
  return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? 2 : 1;
}

} // namespace weft
