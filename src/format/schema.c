// Written by tools/generate_schema.py. Do not edit.
// clang-format off

#include "format/schema.h"

static const midge_field_layout layouts[] = {
    {MIDGE_LAYOUT_VECTOR, 1}, // CustomQuantization.Custom
    {MIDGE_LAYOUT_SCALAR, 4}, // BlockwiseQuantization.Scales
    {MIDGE_LAYOUT_SCALAR, 4}, // BlockwiseQuantization.ZeroPoints
    {MIDGE_LAYOUT_SCALAR, 4}, // BlockwiseQuantization.BlockSize
    {MIDGE_LAYOUT_VECTOR, 4}, // BlockwiseQuantization.BlockShape
    {MIDGE_LAYOUT_SCALAR, 4}, // MultiAxisQuantization.Scales
    {MIDGE_LAYOUT_SCALAR, 4}, // MultiAxisQuantization.ZeroPoints
    {MIDGE_LAYOUT_SCALAR, 4}, // MultiAxisQuantization.BlockSize
    {MIDGE_LAYOUT_VECTOR, 4}, // MultiAxisQuantization.QuantizedDimensions
    {MIDGE_LAYOUT_VECTOR, 4}, // QuantizationParameters.Min
    {MIDGE_LAYOUT_VECTOR, 4}, // QuantizationParameters.Max
    {MIDGE_LAYOUT_VECTOR, 4}, // QuantizationParameters.Scale
    {MIDGE_LAYOUT_VECTOR, 8}, // QuantizationParameters.ZeroPoint
    {MIDGE_LAYOUT_SCALAR, 1}, // QuantizationParameters.DetailsType
    {MIDGE_LAYOUT_UNION, TFL_UNION_QUANTIZATION_DETAILS}, // QuantizationParameters.Details
    {MIDGE_LAYOUT_SCALAR, 4}, // QuantizationParameters.QuantizedDimension
    {MIDGE_LAYOUT_VECTOR, 4}, // Int32Vector.Values
    {MIDGE_LAYOUT_VECTOR, 2}, // Uint16Vector.Values
    {MIDGE_LAYOUT_VECTOR, 1}, // Uint8Vector.Values
    {MIDGE_LAYOUT_SCALAR, 1}, // DimensionMetadata.Format
    {MIDGE_LAYOUT_SCALAR, 4}, // DimensionMetadata.DenseSize
    {MIDGE_LAYOUT_SCALAR, 1}, // DimensionMetadata.ArraySegmentsType
    {MIDGE_LAYOUT_UNION, TFL_UNION_SPARSE_INDEX_VECTOR}, // DimensionMetadata.ArraySegments
    {MIDGE_LAYOUT_SCALAR, 1}, // DimensionMetadata.ArrayIndicesType
    {MIDGE_LAYOUT_UNION, TFL_UNION_SPARSE_INDEX_VECTOR}, // DimensionMetadata.ArrayIndices
    {MIDGE_LAYOUT_VECTOR, 4}, // SparsityParameters.TraversalOrder
    {MIDGE_LAYOUT_VECTOR, 4}, // SparsityParameters.BlockMap
    {MIDGE_LAYOUT_TABLES, TFL_TABLE_DIMENSION_METADATA}, // SparsityParameters.DimMetadata
    {MIDGE_LAYOUT_VECTOR, 4}, // VariantSubType.Shape
    {MIDGE_LAYOUT_SCALAR, 1}, // VariantSubType.Type
    {MIDGE_LAYOUT_SCALAR, 1}, // VariantSubType.HasRank
    {MIDGE_LAYOUT_VECTOR, 4}, // Tensor.Shape
    {MIDGE_LAYOUT_SCALAR, 1}, // Tensor.Type
    {MIDGE_LAYOUT_SCALAR, 4}, // Tensor.Buffer
    {MIDGE_LAYOUT_STRING, 0}, // Tensor.Name
    {MIDGE_LAYOUT_TABLE, TFL_TABLE_QUANTIZATION_PARAMETERS}, // Tensor.Quantization
    {MIDGE_LAYOUT_SCALAR, 1}, // Tensor.IsVariable
    {MIDGE_LAYOUT_TABLE, TFL_TABLE_SPARSITY_PARAMETERS}, // Tensor.Sparsity
    {MIDGE_LAYOUT_VECTOR, 4}, // Tensor.ShapeSignature
    {MIDGE_LAYOUT_SCALAR, 1}, // Tensor.HasRank
    {MIDGE_LAYOUT_TABLES, TFL_TABLE_VARIANT_SUB_TYPE}, // Tensor.VariantTensors
    {MIDGE_LAYOUT_SCALAR, 4}, // Tensor.ExternalBuffer
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloGatherOptions.OffsetDims
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloGatherOptions.CollapsedSliceDims
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloGatherOptions.StartIndexMap
    {MIDGE_LAYOUT_SCALAR, 8}, // StablehloGatherOptions.IndexVectorDim
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloGatherOptions.SliceSizes
    {MIDGE_LAYOUT_SCALAR, 1}, // StablehloGatherOptions.IndicesAreSorted
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloTransposeOptions.Permutation
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloDotGeneralOptions.LhsBatchingDimensions
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloDotGeneralOptions.RhsBatchingDimensions
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloDotGeneralOptions.LhsContractingDimensions
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloDotGeneralOptions.RhsContractingDimensions
    {MIDGE_LAYOUT_VECTOR, 4}, // StablehloDotGeneralOptions.PrecisionConfig
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloReduceWindowOptions.WindowDimensions
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloReduceWindowOptions.WindowStrides
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloReduceWindowOptions.BaseDilations
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloReduceWindowOptions.WindowDilations
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloReduceWindowOptions.Padding
    {MIDGE_LAYOUT_SCALAR, 4}, // StablehloReduceWindowOptions.BodySubgraphIndex
    {MIDGE_LAYOUT_SCALAR, 4}, // StablehloWhileOptions.CondSubgraphIndex
    {MIDGE_LAYOUT_SCALAR, 4}, // StablehloWhileOptions.BodySubgraphIndex
    {MIDGE_LAYOUT_SCALAR, 8}, // StablehloSortOptions.Dimension
    {MIDGE_LAYOUT_SCALAR, 1}, // StablehloSortOptions.IsStable
    {MIDGE_LAYOUT_SCALAR, 4}, // StablehloSortOptions.ComparatorSubgraphIndex
    {MIDGE_LAYOUT_SCALAR, 8}, // StablehloConcatenateOptions.Dimension
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloBroadcastInDimOptions.BroadcastDimensions
    {MIDGE_LAYOUT_SCALAR, 4}, // StablehloCompareOptions.ComparisonDirection
    {MIDGE_LAYOUT_SCALAR, 4}, // StablehloCompareOptions.CompareType
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloDynamicSliceOptions.SliceSizes
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloPadOptions.EdgePaddingLow
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloPadOptions.EdgePaddingHigh
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloPadOptions.InteriorPadding
    {MIDGE_LAYOUT_SCALAR, 8}, // StablehloIotaOptions.IotaDimension
    {MIDGE_LAYOUT_STRING, 0}, // StablehloCustomCallOptions.CallTargetName
    {MIDGE_LAYOUT_SCALAR, 1}, // StablehloCustomCallOptions.HasSideEffect
    {MIDGE_LAYOUT_STRING, 0}, // StablehloCustomCallOptions.BackendConfig
    {MIDGE_LAYOUT_SCALAR, 4}, // StablehloCustomCallOptions.ApiVersion
    {MIDGE_LAYOUT_VECTOR, 4}, // StablehloCustomCallOptions.CalledComputations
    {MIDGE_LAYOUT_VECTOR, 1}, // StablehloCustomCallOptions.CustomAttributes
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloReduceOptions.Dimensions
    {MIDGE_LAYOUT_SCALAR, 4}, // StablehloReduceOptions.BodySubgraphIndex
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloSliceOptions.StartIndices
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloSliceOptions.LimitIndices
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloSliceOptions.Strides
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloConvolutionOptions.WindowStrides
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloConvolutionOptions.Padding
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloConvolutionOptions.LhsDilation
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloConvolutionOptions.RhsDilation
    {MIDGE_LAYOUT_VECTOR, 1}, // StablehloConvolutionOptions.WindowReversal
    {MIDGE_LAYOUT_SCALAR, 8}, // StablehloConvolutionOptions.InputBatchDimension
    {MIDGE_LAYOUT_SCALAR, 8}, // StablehloConvolutionOptions.InputFeatureDimension
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloConvolutionOptions.InputSpatialDimensions
    {MIDGE_LAYOUT_SCALAR, 8}, // StablehloConvolutionOptions.KernelInputFeatureDimension
    {MIDGE_LAYOUT_SCALAR, 8}, // StablehloConvolutionOptions.KernelOutputFeatureDimension
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloConvolutionOptions.KernelSpatialDimensions
    {MIDGE_LAYOUT_SCALAR, 8}, // StablehloConvolutionOptions.OutputBatchDimension
    {MIDGE_LAYOUT_SCALAR, 8}, // StablehloConvolutionOptions.OutputFeatureDimension
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloConvolutionOptions.OutputSpatialDimensions
    {MIDGE_LAYOUT_SCALAR, 8}, // StablehloConvolutionOptions.FeatureGroupCount
    {MIDGE_LAYOUT_SCALAR, 8}, // StablehloConvolutionOptions.BatchGroupCount
    {MIDGE_LAYOUT_VECTOR, 4}, // StablehloConvolutionOptions.PrecisionConfig
    {MIDGE_LAYOUT_SCALAR, 1}, // StablehloScatterOptions.IndicesAreSorted
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloScatterOptions.UpdateWindowDims
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloScatterOptions.InsertedWindowDims
    {MIDGE_LAYOUT_VECTOR, 8}, // StablehloScatterOptions.ScatterDimsToOperandDims
    {MIDGE_LAYOUT_SCALAR, 8}, // StablehloScatterOptions.IndexVectorDim
    {MIDGE_LAYOUT_SCALAR, 1}, // StablehloScatterOptions.UniqueIndices
    {MIDGE_LAYOUT_SCALAR, 4}, // StablehloScatterOptions.UpdateComputationSubgraphIndex
    {MIDGE_LAYOUT_VECTOR, 4}, // StablehloCaseOptions.BranchSubgraphIndices
    {MIDGE_LAYOUT_SCALAR, 1}, // StablehloRngBitGeneratorOptions.Algorithm
    {MIDGE_LAYOUT_SCALAR, 1}, // Conv2DOptions.Padding
    {MIDGE_LAYOUT_SCALAR, 4}, // Conv2DOptions.StrideW
    {MIDGE_LAYOUT_SCALAR, 4}, // Conv2DOptions.StrideH
    {MIDGE_LAYOUT_SCALAR, 1}, // Conv2DOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 4}, // Conv2DOptions.DilationWFactor
    {MIDGE_LAYOUT_SCALAR, 4}, // Conv2DOptions.DilationHFactor
    {MIDGE_LAYOUT_SCALAR, 1}, // Conv2DOptions.QuantizedBiasType
    {MIDGE_LAYOUT_SCALAR, 1}, // Conv3DOptions.Padding
    {MIDGE_LAYOUT_SCALAR, 4}, // Conv3DOptions.StrideD
    {MIDGE_LAYOUT_SCALAR, 4}, // Conv3DOptions.StrideW
    {MIDGE_LAYOUT_SCALAR, 4}, // Conv3DOptions.StrideH
    {MIDGE_LAYOUT_SCALAR, 1}, // Conv3DOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 4}, // Conv3DOptions.DilationDFactor
    {MIDGE_LAYOUT_SCALAR, 4}, // Conv3DOptions.DilationWFactor
    {MIDGE_LAYOUT_SCALAR, 4}, // Conv3DOptions.DilationHFactor
    {MIDGE_LAYOUT_SCALAR, 1}, // Pool2DOptions.Padding
    {MIDGE_LAYOUT_SCALAR, 4}, // Pool2DOptions.StrideW
    {MIDGE_LAYOUT_SCALAR, 4}, // Pool2DOptions.StrideH
    {MIDGE_LAYOUT_SCALAR, 4}, // Pool2DOptions.FilterWidth
    {MIDGE_LAYOUT_SCALAR, 4}, // Pool2DOptions.FilterHeight
    {MIDGE_LAYOUT_SCALAR, 1}, // Pool2DOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 1}, // DepthwiseConv2DOptions.Padding
    {MIDGE_LAYOUT_SCALAR, 4}, // DepthwiseConv2DOptions.StrideW
    {MIDGE_LAYOUT_SCALAR, 4}, // DepthwiseConv2DOptions.StrideH
    {MIDGE_LAYOUT_SCALAR, 4}, // DepthwiseConv2DOptions.DepthMultiplier
    {MIDGE_LAYOUT_SCALAR, 1}, // DepthwiseConv2DOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 4}, // DepthwiseConv2DOptions.DilationWFactor
    {MIDGE_LAYOUT_SCALAR, 4}, // DepthwiseConv2DOptions.DilationHFactor
    {MIDGE_LAYOUT_SCALAR, 4}, // ConcatEmbeddingsOptions.NumChannels
    {MIDGE_LAYOUT_VECTOR, 4}, // ConcatEmbeddingsOptions.NumColumnsPerChannel
    {MIDGE_LAYOUT_VECTOR, 4}, // ConcatEmbeddingsOptions.EmbeddingDimPerChannel
    {MIDGE_LAYOUT_SCALAR, 1}, // LSHProjectionOptions.Type
    {MIDGE_LAYOUT_SCALAR, 4}, // SVDFOptions.Rank
    {MIDGE_LAYOUT_SCALAR, 1}, // SVDFOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 1}, // SVDFOptions.AsymmetricQuantizeInputs
    {MIDGE_LAYOUT_SCALAR, 1}, // RNNOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 1}, // RNNOptions.AsymmetricQuantizeInputs
    {MIDGE_LAYOUT_SCALAR, 1}, // SequenceRNNOptions.TimeMajor
    {MIDGE_LAYOUT_SCALAR, 1}, // SequenceRNNOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 1}, // SequenceRNNOptions.AsymmetricQuantizeInputs
    {MIDGE_LAYOUT_SCALAR, 1}, // BidirectionalSequenceRNNOptions.TimeMajor
    {MIDGE_LAYOUT_SCALAR, 1}, // BidirectionalSequenceRNNOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 1}, // BidirectionalSequenceRNNOptions.MergeOutputs
    {MIDGE_LAYOUT_SCALAR, 1}, // BidirectionalSequenceRNNOptions.AsymmetricQuantizeInputs
    {MIDGE_LAYOUT_SCALAR, 1}, // FullyConnectedOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 1}, // FullyConnectedOptions.WeightsFormat
    {MIDGE_LAYOUT_SCALAR, 1}, // FullyConnectedOptions.KeepNumDims
    {MIDGE_LAYOUT_SCALAR, 1}, // FullyConnectedOptions.AsymmetricQuantizeInputs
    {MIDGE_LAYOUT_SCALAR, 1}, // FullyConnectedOptions.QuantizedBiasType
    {MIDGE_LAYOUT_VECTOR, 1}, // FullyConnectedOptions.QuantSpec
    {MIDGE_LAYOUT_SCALAR, 4}, // SoftmaxOptions.Beta
    {MIDGE_LAYOUT_SCALAR, 4}, // ConcatenationOptions.Axis
    {MIDGE_LAYOUT_SCALAR, 1}, // ConcatenationOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 1}, // AddOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 1}, // AddOptions.PotScaleInt16
    {MIDGE_LAYOUT_SCALAR, 1}, // MulOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 1}, // L2NormOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 4}, // LocalResponseNormalizationOptions.Radius
    {MIDGE_LAYOUT_SCALAR, 4}, // LocalResponseNormalizationOptions.Bias
    {MIDGE_LAYOUT_SCALAR, 4}, // LocalResponseNormalizationOptions.Alpha
    {MIDGE_LAYOUT_SCALAR, 4}, // LocalResponseNormalizationOptions.Beta
    {MIDGE_LAYOUT_SCALAR, 1}, // LSTMOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 4}, // LSTMOptions.CellClip
    {MIDGE_LAYOUT_SCALAR, 4}, // LSTMOptions.ProjClip
    {MIDGE_LAYOUT_SCALAR, 1}, // LSTMOptions.KernelType
    {MIDGE_LAYOUT_SCALAR, 1}, // LSTMOptions.AsymmetricQuantizeInputs
    {MIDGE_LAYOUT_SCALAR, 1}, // UnidirectionalSequenceLSTMOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 4}, // UnidirectionalSequenceLSTMOptions.CellClip
    {MIDGE_LAYOUT_SCALAR, 4}, // UnidirectionalSequenceLSTMOptions.ProjClip
    {MIDGE_LAYOUT_SCALAR, 1}, // UnidirectionalSequenceLSTMOptions.TimeMajor
    {MIDGE_LAYOUT_SCALAR, 1}, // UnidirectionalSequenceLSTMOptions.AsymmetricQuantizeInputs
    {MIDGE_LAYOUT_SCALAR, 1}, // UnidirectionalSequenceLSTMOptions.DiagonalRecurrentTensors
    {MIDGE_LAYOUT_SCALAR, 1}, // BidirectionalSequenceLSTMOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 4}, // BidirectionalSequenceLSTMOptions.CellClip
    {MIDGE_LAYOUT_SCALAR, 4}, // BidirectionalSequenceLSTMOptions.ProjClip
    {MIDGE_LAYOUT_SCALAR, 1}, // BidirectionalSequenceLSTMOptions.MergeOutputs
    {MIDGE_LAYOUT_SCALAR, 1}, // BidirectionalSequenceLSTMOptions.TimeMajor
    {MIDGE_LAYOUT_SCALAR, 1}, // BidirectionalSequenceLSTMOptions.AsymmetricQuantizeInputs
    {MIDGE_LAYOUT_UNUSED, 0}, // ResizeBilinearOptions.(deprecated)
    {MIDGE_LAYOUT_UNUSED, 0}, // ResizeBilinearOptions.(deprecated)
    {MIDGE_LAYOUT_SCALAR, 1}, // ResizeBilinearOptions.AlignCorners
    {MIDGE_LAYOUT_SCALAR, 1}, // ResizeBilinearOptions.HalfPixelCenters
    {MIDGE_LAYOUT_SCALAR, 1}, // ResizeNearestNeighborOptions.AlignCorners
    {MIDGE_LAYOUT_SCALAR, 1}, // ResizeNearestNeighborOptions.HalfPixelCenters
    {MIDGE_LAYOUT_SCALAR, 4}, // CallOptions.Subgraph
    {MIDGE_LAYOUT_VECTOR, 4}, // ReshapeOptions.NewShape
    {MIDGE_LAYOUT_SCALAR, 4}, // SkipGramOptions.NgramSize
    {MIDGE_LAYOUT_SCALAR, 4}, // SkipGramOptions.MaxSkipSize
    {MIDGE_LAYOUT_SCALAR, 1}, // SkipGramOptions.IncludeAllNgrams
    {MIDGE_LAYOUT_SCALAR, 4}, // SpaceToDepthOptions.BlockSize
    {MIDGE_LAYOUT_SCALAR, 4}, // DepthToSpaceOptions.BlockSize
    {MIDGE_LAYOUT_SCALAR, 1}, // SubOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 1}, // SubOptions.PotScaleInt16
    {MIDGE_LAYOUT_SCALAR, 1}, // DivOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 1}, // EmbeddingLookupSparseOptions.Combiner
    {MIDGE_LAYOUT_SCALAR, 4}, // GatherOptions.Axis
    {MIDGE_LAYOUT_SCALAR, 4}, // GatherOptions.BatchDims
    {MIDGE_LAYOUT_SCALAR, 1}, // ReducerOptions.KeepDims
    {MIDGE_LAYOUT_VECTOR, 4}, // SqueezeOptions.SqueezeDims
    {MIDGE_LAYOUT_SCALAR, 4}, // SplitOptions.NumSplits
    {MIDGE_LAYOUT_SCALAR, 4}, // SplitVOptions.NumSplits
    {MIDGE_LAYOUT_SCALAR, 4}, // StridedSliceOptions.BeginMask
    {MIDGE_LAYOUT_SCALAR, 4}, // StridedSliceOptions.EndMask
    {MIDGE_LAYOUT_SCALAR, 4}, // StridedSliceOptions.EllipsisMask
    {MIDGE_LAYOUT_SCALAR, 4}, // StridedSliceOptions.NewAxisMask
    {MIDGE_LAYOUT_SCALAR, 4}, // StridedSliceOptions.ShrinkAxisMask
    {MIDGE_LAYOUT_SCALAR, 1}, // StridedSliceOptions.Offset
    {MIDGE_LAYOUT_SCALAR, 1}, // CastOptions.InDataType
    {MIDGE_LAYOUT_SCALAR, 1}, // CastOptions.OutDataType
    {MIDGE_LAYOUT_SCALAR, 1}, // ArgMaxOptions.OutputType
    {MIDGE_LAYOUT_SCALAR, 1}, // ArgMinOptions.OutputType
    {MIDGE_LAYOUT_SCALAR, 1}, // TransposeConvOptions.Padding
    {MIDGE_LAYOUT_SCALAR, 4}, // TransposeConvOptions.StrideW
    {MIDGE_LAYOUT_SCALAR, 4}, // TransposeConvOptions.StrideH
    {MIDGE_LAYOUT_SCALAR, 1}, // TransposeConvOptions.FusedActivationFunction
    {MIDGE_LAYOUT_SCALAR, 1}, // TransposeConvOptions.QuantizedBiasType
    {MIDGE_LAYOUT_SCALAR, 1}, // SparseToDenseOptions.ValidateIndices
    {MIDGE_LAYOUT_SCALAR, 1}, // ShapeOptions.OutType
    {MIDGE_LAYOUT_SCALAR, 4}, // FakeQuantOptions.Min
    {MIDGE_LAYOUT_SCALAR, 4}, // FakeQuantOptions.Max
    {MIDGE_LAYOUT_SCALAR, 4}, // FakeQuantOptions.NumBits
    {MIDGE_LAYOUT_SCALAR, 1}, // FakeQuantOptions.NarrowRange
    {MIDGE_LAYOUT_SCALAR, 4}, // PackOptions.ValuesCount
    {MIDGE_LAYOUT_SCALAR, 4}, // PackOptions.Axis
    {MIDGE_LAYOUT_SCALAR, 4}, // OneHotOptions.Axis
    {MIDGE_LAYOUT_SCALAR, 4}, // UnpackOptions.Num
    {MIDGE_LAYOUT_SCALAR, 4}, // UnpackOptions.Axis
    {MIDGE_LAYOUT_SCALAR, 4}, // LeakyReluOptions.Alpha
    {MIDGE_LAYOUT_SCALAR, 1}, // MirrorPadOptions.Mode
    {MIDGE_LAYOUT_SCALAR, 1}, // UniqueOptions.IdxOutType
    {MIDGE_LAYOUT_SCALAR, 4}, // ReverseSequenceOptions.SeqDim
    {MIDGE_LAYOUT_SCALAR, 4}, // ReverseSequenceOptions.BatchDim
    {MIDGE_LAYOUT_SCALAR, 4}, // IfOptions.ThenSubgraphIndex
    {MIDGE_LAYOUT_SCALAR, 4}, // IfOptions.ElseSubgraphIndex
    {MIDGE_LAYOUT_SCALAR, 4}, // CallOnceOptions.InitSubgraphIndex
    {MIDGE_LAYOUT_SCALAR, 4}, // WhileOptions.CondSubgraphIndex
    {MIDGE_LAYOUT_SCALAR, 4}, // WhileOptions.BodySubgraphIndex
    {MIDGE_LAYOUT_SCALAR, 1}, // BatchMatMulOptions.AdjX
    {MIDGE_LAYOUT_SCALAR, 1}, // BatchMatMulOptions.AdjY
    {MIDGE_LAYOUT_SCALAR, 1}, // BatchMatMulOptions.AsymmetricQuantizeInputs
    {MIDGE_LAYOUT_SCALAR, 1}, // CumsumOptions.Exclusive
    {MIDGE_LAYOUT_SCALAR, 1}, // CumsumOptions.Reverse
    {MIDGE_LAYOUT_SCALAR, 4}, // HashtableOptions.TableId
    {MIDGE_LAYOUT_SCALAR, 1}, // HashtableOptions.KeyDtype
    {MIDGE_LAYOUT_SCALAR, 1}, // HashtableOptions.ValueDtype
    {MIDGE_LAYOUT_STRING, 0}, // VarHandleOptions.Container
    {MIDGE_LAYOUT_STRING, 0}, // VarHandleOptions.SharedName
    {MIDGE_LAYOUT_SCALAR, 8}, // RandomOptions.Seed
    {MIDGE_LAYOUT_SCALAR, 8}, // RandomOptions.Seed2
    {MIDGE_LAYOUT_VECTOR, 4}, // BucketizeOptions.Boundaries
    {MIDGE_LAYOUT_SCALAR, 1}, // GeluOptions.Approximate
    {MIDGE_LAYOUT_SCALAR, 4}, // ReduceWindowOptions.ReduceFunction
    {MIDGE_LAYOUT_SCALAR, 1}, // OperatorCode.DeprecatedBuiltinCode
    {MIDGE_LAYOUT_STRING, 0}, // OperatorCode.CustomCode
    {MIDGE_LAYOUT_SCALAR, 4}, // OperatorCode.Version
    {MIDGE_LAYOUT_SCALAR, 4}, // OperatorCode.BuiltinCode
    {MIDGE_LAYOUT_STRING, 0}, // StableHLOCompositeOptions.Name
    {MIDGE_LAYOUT_SCALAR, 4}, // StableHLOCompositeOptions.DecompositionSubgraphIndex
    {MIDGE_LAYOUT_VECTOR, 1}, // StableHLOCompositeOptions.CompositeAttributes
    {MIDGE_LAYOUT_SCALAR, 1}, // StableHLOCompositeOptions.CompositeAttributesFormat
    {MIDGE_LAYOUT_SCALAR, 4}, // StableHLOCompositeOptions.Version
    {MIDGE_LAYOUT_SCALAR, 4}, // Operator.OpcodeIndex
    {MIDGE_LAYOUT_VECTOR, 4}, // Operator.Inputs
    {MIDGE_LAYOUT_VECTOR, 4}, // Operator.Outputs
    {MIDGE_LAYOUT_SCALAR, 1}, // Operator.BuiltinOptionsType
    {MIDGE_LAYOUT_UNION, TFL_UNION_BUILTIN_OPTIONS}, // Operator.BuiltinOptions
    {MIDGE_LAYOUT_VECTOR, 1}, // Operator.CustomOptions
    {MIDGE_LAYOUT_SCALAR, 1}, // Operator.CustomOptionsFormat
    {MIDGE_LAYOUT_VECTOR, 1}, // Operator.MutatingVariableInputs
    {MIDGE_LAYOUT_VECTOR, 4}, // Operator.Intermediates
    {MIDGE_LAYOUT_SCALAR, 8}, // Operator.LargeCustomOptionsOffset
    {MIDGE_LAYOUT_SCALAR, 8}, // Operator.LargeCustomOptionsSize
    {MIDGE_LAYOUT_SCALAR, 1}, // Operator.BuiltinOptions2Type
    {MIDGE_LAYOUT_UNION, TFL_UNION_BUILTIN_OPTIONS2}, // Operator.BuiltinOptions2
    {MIDGE_LAYOUT_SCALAR, 4}, // Operator.DebugMetadataIndex
    {MIDGE_LAYOUT_TABLES, TFL_TABLE_TENSOR}, // SubGraph.Tensors
    {MIDGE_LAYOUT_VECTOR, 4}, // SubGraph.Inputs
    {MIDGE_LAYOUT_VECTOR, 4}, // SubGraph.Outputs
    {MIDGE_LAYOUT_TABLES, TFL_TABLE_OPERATOR}, // SubGraph.Operators
    {MIDGE_LAYOUT_STRING, 0}, // SubGraph.Name
    {MIDGE_LAYOUT_SCALAR, 4}, // SubGraph.DebugMetadataIndex
    {MIDGE_LAYOUT_VECTOR, 1}, // Buffer.Data
    {MIDGE_LAYOUT_SCALAR, 8}, // Buffer.Offset
    {MIDGE_LAYOUT_SCALAR, 8}, // Buffer.Size
    {MIDGE_LAYOUT_STRING, 0}, // ExternalBufferGroup.Name
    {MIDGE_LAYOUT_SCALAR, 4}, // ExternalBuffer.Id
    {MIDGE_LAYOUT_SCALAR, 4}, // ExternalBuffer.Group
    {MIDGE_LAYOUT_SCALAR, 8}, // ExternalBuffer.Offset
    {MIDGE_LAYOUT_SCALAR, 8}, // ExternalBuffer.Length
    {MIDGE_LAYOUT_STRING, 0}, // ExternalBuffer.Packing
    {MIDGE_LAYOUT_STRING, 0}, // Metadata.Name
    {MIDGE_LAYOUT_SCALAR, 4}, // Metadata.Buffer
    {MIDGE_LAYOUT_STRING, 0}, // TensorMap.Name
    {MIDGE_LAYOUT_SCALAR, 4}, // TensorMap.TensorIndex
    {MIDGE_LAYOUT_TABLES, TFL_TABLE_TENSOR_MAP}, // SignatureDef.Inputs
    {MIDGE_LAYOUT_TABLES, TFL_TABLE_TENSOR_MAP}, // SignatureDef.Outputs
    {MIDGE_LAYOUT_STRING, 0}, // SignatureDef.SignatureKey
    {MIDGE_LAYOUT_UNUSED, 0}, // SignatureDef.(deprecated)
    {MIDGE_LAYOUT_SCALAR, 4}, // SignatureDef.SubgraphIndex
    {MIDGE_LAYOUT_SCALAR, 4}, // Model.Version
    {MIDGE_LAYOUT_TABLES, TFL_TABLE_OPERATOR_CODE}, // Model.OperatorCodes
    {MIDGE_LAYOUT_TABLES, TFL_TABLE_SUB_GRAPH}, // Model.Subgraphs
    {MIDGE_LAYOUT_STRING, 0}, // Model.Description
    {MIDGE_LAYOUT_TABLES, TFL_TABLE_BUFFER}, // Model.Buffers
    {MIDGE_LAYOUT_VECTOR, 4}, // Model.MetadataBuffer
    {MIDGE_LAYOUT_TABLES, TFL_TABLE_METADATA}, // Model.Metadata
    {MIDGE_LAYOUT_TABLES, TFL_TABLE_SIGNATURE_DEF}, // Model.SignatureDefs
    {MIDGE_LAYOUT_TABLES, TFL_TABLE_EXTERNAL_BUFFER_GROUP}, // Model.ExternalBufferGroups
    {MIDGE_LAYOUT_TABLES, TFL_TABLE_EXTERNAL_BUFFER}, // Model.ExternalBuffers
};

static const uint16_t table_starts[] = {
    0, 1, 5, 9, 16, 17, 18, 19, 25, 28, 31, 42, 48, 49, 54, 60,
    62, 65, 66, 67, 69, 70, 73, 74, 80, 82, 85, 102, 109, 110, 111, 118,
    126, 132, 139, 142, 143, 146, 148, 151, 155, 161, 162, 164, 166, 167, 168, 172,
    177, 183, 189, 193, 195, 196, 196, 196, 197, 197, 197, 200, 201, 202, 204, 205,
    205, 206, 208, 208, 208, 208, 209, 210, 211, 212, 218, 218, 220, 220, 220, 220,
    221, 222, 222, 222, 222, 222, 222, 222, 222, 227, 227, 228, 228, 228, 229, 229,
    229, 233, 235, 235, 236, 236, 236, 236, 236, 238, 238, 238, 238, 238, 238, 238,
    239, 239, 240, 241, 241, 241, 241, 241, 243, 243, 243, 243, 245, 246, 248, 248,
    248, 248, 248, 248, 248, 251, 253, 253, 253, 256, 256, 256, 256, 258, 258, 258,
    260, 261, 262, 262, 262, 262, 262, 262, 262, 262, 262, 262, 262, 262, 263, 267,
    272, 272, 286, 292, 295, 296, 301, 303, 305, 310, 320,
};

static const uint8_t union_members[] = {
    TFL_TABLE_CUSTOM_QUANTIZATION,
    TFL_TABLE_BLOCKWISE_QUANTIZATION,
    TFL_TABLE_MULTI_AXIS_QUANTIZATION,
    TFL_TABLE_INT32_VECTOR,
    TFL_TABLE_UINT16_VECTOR,
    TFL_TABLE_UINT8_VECTOR,
    TFL_TABLE_CONV2D_OPTIONS,
    TFL_TABLE_DEPTHWISE_CONV2D_OPTIONS,
    TFL_TABLE_CONCAT_EMBEDDINGS_OPTIONS,
    TFL_TABLE_LSH_PROJECTION_OPTIONS,
    TFL_TABLE_POOL2D_OPTIONS,
    TFL_TABLE_SVDF_OPTIONS,
    TFL_TABLE_RNN_OPTIONS,
    TFL_TABLE_FULLY_CONNECTED_OPTIONS,
    TFL_TABLE_SOFTMAX_OPTIONS,
    TFL_TABLE_CONCATENATION_OPTIONS,
    TFL_TABLE_ADD_OPTIONS,
    TFL_TABLE_L2_NORM_OPTIONS,
    TFL_TABLE_LOCAL_RESPONSE_NORMALIZATION_OPTIONS,
    TFL_TABLE_LSTM_OPTIONS,
    TFL_TABLE_RESIZE_BILINEAR_OPTIONS,
    TFL_TABLE_CALL_OPTIONS,
    TFL_TABLE_RESHAPE_OPTIONS,
    TFL_TABLE_SKIP_GRAM_OPTIONS,
    TFL_TABLE_SPACE_TO_DEPTH_OPTIONS,
    TFL_TABLE_EMBEDDING_LOOKUP_SPARSE_OPTIONS,
    TFL_TABLE_MUL_OPTIONS,
    TFL_TABLE_PAD_OPTIONS,
    TFL_TABLE_GATHER_OPTIONS,
    TFL_TABLE_BATCH_TO_SPACE_ND_OPTIONS,
    TFL_TABLE_SPACE_TO_BATCH_ND_OPTIONS,
    TFL_TABLE_TRANSPOSE_OPTIONS,
    TFL_TABLE_REDUCER_OPTIONS,
    TFL_TABLE_SUB_OPTIONS,
    TFL_TABLE_DIV_OPTIONS,
    TFL_TABLE_SQUEEZE_OPTIONS,
    TFL_TABLE_SEQUENCE_RNN_OPTIONS,
    TFL_TABLE_STRIDED_SLICE_OPTIONS,
    TFL_TABLE_EXP_OPTIONS,
    TFL_TABLE_TOP_KV2_OPTIONS,
    TFL_TABLE_SPLIT_OPTIONS,
    TFL_TABLE_LOG_SOFTMAX_OPTIONS,
    TFL_TABLE_CAST_OPTIONS,
    TFL_TABLE_DEQUANTIZE_OPTIONS,
    TFL_TABLE_MAXIMUM_MINIMUM_OPTIONS,
    TFL_TABLE_ARG_MAX_OPTIONS,
    TFL_TABLE_LESS_OPTIONS,
    TFL_TABLE_NEG_OPTIONS,
    TFL_TABLE_PAD_V2_OPTIONS,
    TFL_TABLE_GREATER_OPTIONS,
    TFL_TABLE_GREATER_EQUAL_OPTIONS,
    TFL_TABLE_LESS_EQUAL_OPTIONS,
    TFL_TABLE_SELECT_OPTIONS,
    TFL_TABLE_SLICE_OPTIONS,
    TFL_TABLE_TRANSPOSE_CONV_OPTIONS,
    TFL_TABLE_SPARSE_TO_DENSE_OPTIONS,
    TFL_TABLE_TILE_OPTIONS,
    TFL_TABLE_EXPAND_DIMS_OPTIONS,
    TFL_TABLE_EQUAL_OPTIONS,
    TFL_TABLE_NOT_EQUAL_OPTIONS,
    TFL_TABLE_SHAPE_OPTIONS,
    TFL_TABLE_POW_OPTIONS,
    TFL_TABLE_ARG_MIN_OPTIONS,
    TFL_TABLE_FAKE_QUANT_OPTIONS,
    TFL_TABLE_PACK_OPTIONS,
    TFL_TABLE_LOGICAL_OR_OPTIONS,
    TFL_TABLE_ONE_HOT_OPTIONS,
    TFL_TABLE_LOGICAL_AND_OPTIONS,
    TFL_TABLE_LOGICAL_NOT_OPTIONS,
    TFL_TABLE_UNPACK_OPTIONS,
    TFL_TABLE_FLOOR_DIV_OPTIONS,
    TFL_TABLE_SQUARE_OPTIONS,
    TFL_TABLE_ZEROS_LIKE_OPTIONS,
    TFL_TABLE_FILL_OPTIONS,
    TFL_TABLE_BIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS,
    TFL_TABLE_BIDIRECTIONAL_SEQUENCE_RNN_OPTIONS,
    TFL_TABLE_UNIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS,
    TFL_TABLE_FLOOR_MOD_OPTIONS,
    TFL_TABLE_RANGE_OPTIONS,
    TFL_TABLE_RESIZE_NEAREST_NEIGHBOR_OPTIONS,
    TFL_TABLE_LEAKY_RELU_OPTIONS,
    TFL_TABLE_SQUARED_DIFFERENCE_OPTIONS,
    TFL_TABLE_MIRROR_PAD_OPTIONS,
    TFL_TABLE_ABS_OPTIONS,
    TFL_TABLE_SPLIT_V_OPTIONS,
    TFL_TABLE_UNIQUE_OPTIONS,
    TFL_TABLE_REVERSE_V2_OPTIONS,
    TFL_TABLE_ADD_N_OPTIONS,
    TFL_TABLE_GATHER_ND_OPTIONS,
    TFL_TABLE_COS_OPTIONS,
    TFL_TABLE_WHERE_OPTIONS,
    TFL_TABLE_RANK_OPTIONS,
    TFL_TABLE_REVERSE_SEQUENCE_OPTIONS,
    TFL_TABLE_MATRIX_DIAG_OPTIONS,
    TFL_TABLE_QUANTIZE_OPTIONS,
    TFL_TABLE_MATRIX_SET_DIAG_OPTIONS,
    TFL_TABLE_HARD_SWISH_OPTIONS,
    TFL_TABLE_IF_OPTIONS,
    TFL_TABLE_WHILE_OPTIONS,
    TFL_TABLE_DEPTH_TO_SPACE_OPTIONS,
    TFL_TABLE_NON_MAX_SUPPRESSION_V4_OPTIONS,
    TFL_TABLE_NON_MAX_SUPPRESSION_V5_OPTIONS,
    TFL_TABLE_SCATTER_ND_OPTIONS,
    TFL_TABLE_SELECT_V2_OPTIONS,
    TFL_TABLE_DENSIFY_OPTIONS,
    TFL_TABLE_SEGMENT_SUM_OPTIONS,
    TFL_TABLE_BATCH_MAT_MUL_OPTIONS,
    TFL_TABLE_CUMSUM_OPTIONS,
    TFL_TABLE_CALL_ONCE_OPTIONS,
    TFL_TABLE_BROADCAST_TO_OPTIONS,
    TFL_TABLE_RFFT2D_OPTIONS,
    TFL_TABLE_CONV3D_OPTIONS,
    TFL_TABLE_HASHTABLE_OPTIONS,
    TFL_TABLE_HASHTABLE_FIND_OPTIONS,
    TFL_TABLE_HASHTABLE_IMPORT_OPTIONS,
    TFL_TABLE_HASHTABLE_SIZE_OPTIONS,
    TFL_TABLE_VAR_HANDLE_OPTIONS,
    TFL_TABLE_READ_VARIABLE_OPTIONS,
    TFL_TABLE_ASSIGN_VARIABLE_OPTIONS,
    TFL_TABLE_RANDOM_OPTIONS,
    TFL_TABLE_BUCKETIZE_OPTIONS,
    TFL_TABLE_GELU_OPTIONS,
    TFL_TABLE_DYNAMIC_UPDATE_SLICE_OPTIONS,
    TFL_TABLE_UNSORTED_SEGMENT_PROD_OPTIONS,
    TFL_TABLE_UNSORTED_SEGMENT_MAX_OPTIONS,
    TFL_TABLE_UNSORTED_SEGMENT_MIN_OPTIONS,
    TFL_TABLE_UNSORTED_SEGMENT_SUM_OPTIONS,
    TFL_TABLE_A_TAN2_OPTIONS,
    TFL_TABLE_SIGN_OPTIONS,
    TFL_TABLE_BITCAST_OPTIONS,
    TFL_TABLE_BITWISE_XOR_OPTIONS,
    TFL_TABLE_RIGHT_SHIFT_OPTIONS,
    TFL_TABLE_STABLEHLO_CONCATENATE_OPTIONS,
    TFL_TABLE_STABLEHLO_BROADCAST_IN_DIM_OPTIONS,
    TFL_TABLE_STABLEHLO_SLICE_OPTIONS,
    TFL_TABLE_STABLEHLO_CONVOLUTION_OPTIONS,
    TFL_TABLE_STABLEHLO_CUSTOM_CALL_OPTIONS,
    TFL_TABLE_STABLEHLO_REDUCE_OPTIONS,
    TFL_TABLE_STABLEHLO_SCATTER_OPTIONS,
    TFL_TABLE_STABLEHLO_COMPARE_OPTIONS,
    TFL_TABLE_STABLEHLO_DYNAMIC_SLICE_OPTIONS,
    TFL_TABLE_STABLEHLO_PAD_OPTIONS,
    TFL_TABLE_STABLEHLO_IOTA_OPTIONS,
    TFL_TABLE_STABLEHLO_DOT_GENERAL_OPTIONS,
    TFL_TABLE_STABLEHLO_REDUCE_WINDOW_OPTIONS,
    TFL_TABLE_STABLEHLO_SORT_OPTIONS,
    TFL_TABLE_STABLEHLO_WHILE_OPTIONS,
    TFL_TABLE_STABLEHLO_GATHER_OPTIONS,
    TFL_TABLE_STABLEHLO_TRANSPOSE_OPTIONS,
    TFL_TABLE_DILATE_OPTIONS,
    TFL_TABLE_STABLEHLO_RNG_BIT_GENERATOR_OPTIONS,
    TFL_TABLE_REDUCE_WINDOW_OPTIONS,
    TFL_TABLE_STABLE_HLO_COMPOSITE_OPTIONS,
    TFL_TABLE_STABLEHLO_SHIFT_LEFT_OPTIONS,
    TFL_TABLE_STABLEHLO_CASE_OPTIONS,
};

static const uint16_t union_starts[] = {
    0, 3, 6, 132, 155,
};

const midge_schema midge_tflite_schema = {layouts, table_starts, union_members, union_starts};

const char midge_tflite_operator_names[] =
    "ADD\0"
    "AVERAGE_POOL_2D\0"
    "CONCATENATION\0"
    "CONV_2D\0"
    "DEPTHWISE_CONV_2D\0"
    "DEPTH_TO_SPACE\0"
    "DEQUANTIZE\0"
    "EMBEDDING_LOOKUP\0"
    "FLOOR\0"
    "FULLY_CONNECTED\0"
    "HASHTABLE_LOOKUP\0"
    "L2_NORMALIZATION\0"
    "L2_POOL_2D\0"
    "LOCAL_RESPONSE_NORMALIZATION\0"
    "LOGISTIC\0"
    "LSH_PROJECTION\0"
    "LSTM\0"
    "MAX_POOL_2D\0"
    "MUL\0"
    "RELU\0"
    "RELU_N1_TO_1\0"
    "RELU6\0"
    "RESHAPE\0"
    "RESIZE_BILINEAR\0"
    "RNN\0"
    "SOFTMAX\0"
    "SPACE_TO_DEPTH\0"
    "SVDF\0"
    "TANH\0"
    "CONCAT_EMBEDDINGS\0"
    "SKIP_GRAM\0"
    "CALL\0"
    "CUSTOM\0"
    "EMBEDDING_LOOKUP_SPARSE\0"
    "PAD\0"
    "UNIDIRECTIONAL_SEQUENCE_RNN\0"
    "GATHER\0"
    "BATCH_TO_SPACE_ND\0"
    "SPACE_TO_BATCH_ND\0"
    "TRANSPOSE\0"
    "MEAN\0"
    "SUB\0"
    "DIV\0"
    "SQUEEZE\0"
    "UNIDIRECTIONAL_SEQUENCE_LSTM\0"
    "STRIDED_SLICE\0"
    "BIDIRECTIONAL_SEQUENCE_RNN\0"
    "EXP\0"
    "TOPK_V2\0"
    "SPLIT\0"
    "LOG_SOFTMAX\0"
    "DELEGATE\0"
    "BIDIRECTIONAL_SEQUENCE_LSTM\0"
    "CAST\0"
    "PRELU\0"
    "MAXIMUM\0"
    "ARG_MAX\0"
    "MINIMUM\0"
    "LESS\0"
    "NEG\0"
    "PADV2\0"
    "GREATER\0"
    "GREATER_EQUAL\0"
    "LESS_EQUAL\0"
    "SELECT\0"
    "SLICE\0"
    "SIN\0"
    "TRANSPOSE_CONV\0"
    "SPARSE_TO_DENSE\0"
    "TILE\0"
    "EXPAND_DIMS\0"
    "EQUAL\0"
    "NOT_EQUAL\0"
    "LOG\0"
    "SUM\0"
    "SQRT\0"
    "RSQRT\0"
    "SHAPE\0"
    "POW\0"
    "ARG_MIN\0"
    "FAKE_QUANT\0"
    "REDUCE_PROD\0"
    "REDUCE_MAX\0"
    "PACK\0"
    "LOGICAL_OR\0"
    "ONE_HOT\0"
    "LOGICAL_AND\0"
    "LOGICAL_NOT\0"
    "UNPACK\0"
    "REDUCE_MIN\0"
    "FLOOR_DIV\0"
    "REDUCE_ANY\0"
    "SQUARE\0"
    "ZEROS_LIKE\0"
    "FILL\0"
    "FLOOR_MOD\0"
    "RANGE\0"
    "RESIZE_NEAREST_NEIGHBOR\0"
    "LEAKY_RELU\0"
    "SQUARED_DIFFERENCE\0"
    "MIRROR_PAD\0"
    "ABS\0"
    "SPLIT_V\0"
    "UNIQUE\0"
    "CEIL\0"
    "REVERSE_V2\0"
    "ADD_N\0"
    "GATHER_ND\0"
    "COS\0"
    "WHERE\0"
    "RANK\0"
    "ELU\0"
    "REVERSE_SEQUENCE\0"
    "MATRIX_DIAG\0"
    "QUANTIZE\0"
    "MATRIX_SET_DIAG\0"
    "ROUND\0"
    "HARD_SWISH\0"
    "IF\0"
    "WHILE\0"
    "NON_MAX_SUPPRESSION_V4\0"
    "NON_MAX_SUPPRESSION_V5\0"
    "SCATTER_ND\0"
    "SELECT_V2\0"
    "DENSIFY\0"
    "SEGMENT_SUM\0"
    "BATCH_MATMUL\0"
    "PLACEHOLDER_FOR_GREATER_OP_CODES\0"
    "CUMSUM\0"
    "CALL_ONCE\0"
    "BROADCAST_TO\0"
    "RFFT2D\0"
    "CONV_3D\0"
    "IMAG\0"
    "REAL\0"
    "COMPLEX_ABS\0"
    "HASHTABLE\0"
    "HASHTABLE_FIND\0"
    "HASHTABLE_IMPORT\0"
    "HASHTABLE_SIZE\0"
    "REDUCE_ALL\0"
    "CONV_3D_TRANSPOSE\0"
    "VAR_HANDLE\0"
    "READ_VARIABLE\0"
    "ASSIGN_VARIABLE\0"
    "BROADCAST_ARGS\0"
    "RANDOM_STANDARD_NORMAL\0"
    "BUCKETIZE\0"
    "RANDOM_UNIFORM\0"
    "MULTINOMIAL\0"
    "GELU\0"
    "DYNAMIC_UPDATE_SLICE\0"
    "RELU_0_TO_1\0"
    "UNSORTED_SEGMENT_PROD\0"
    "UNSORTED_SEGMENT_MAX\0"
    "UNSORTED_SEGMENT_SUM\0"
    "ATAN2\0"
    "UNSORTED_SEGMENT_MIN\0"
    "SIGN\0"
    "BITCAST\0"
    "BITWISE_XOR\0"
    "RIGHT_SHIFT\0"
    "STABLEHLO_LOGISTIC\0"
    "STABLEHLO_ADD\0"
    "STABLEHLO_DIVIDE\0"
    "STABLEHLO_MULTIPLY\0"
    "STABLEHLO_MAXIMUM\0"
    "STABLEHLO_RESHAPE\0"
    "STABLEHLO_CLAMP\0"
    "STABLEHLO_CONCATENATE\0"
    "STABLEHLO_BROADCAST_IN_DIM\0"
    "STABLEHLO_CONVOLUTION\0"
    "STABLEHLO_SLICE\0"
    "STABLEHLO_CUSTOM_CALL\0"
    "STABLEHLO_REDUCE\0"
    "STABLEHLO_ABS\0"
    "STABLEHLO_AND\0"
    "STABLEHLO_COSINE\0"
    "STABLEHLO_EXPONENTIAL\0"
    "STABLEHLO_FLOOR\0"
    "STABLEHLO_LOG\0"
    "STABLEHLO_MINIMUM\0"
    "STABLEHLO_NEGATE\0"
    "STABLEHLO_OR\0"
    "STABLEHLO_POWER\0"
    "STABLEHLO_REMAINDER\0"
    "STABLEHLO_RSQRT\0"
    "STABLEHLO_SELECT\0"
    "STABLEHLO_SUBTRACT\0"
    "STABLEHLO_TANH\0"
    "STABLEHLO_SCATTER\0"
    "STABLEHLO_COMPARE\0"
    "STABLEHLO_CONVERT\0"
    "STABLEHLO_DYNAMIC_SLICE\0"
    "STABLEHLO_DYNAMIC_UPDATE_SLICE\0"
    "STABLEHLO_PAD\0"
    "STABLEHLO_IOTA\0"
    "STABLEHLO_DOT_GENERAL\0"
    "STABLEHLO_REDUCE_WINDOW\0"
    "STABLEHLO_SORT\0"
    "STABLEHLO_WHILE\0"
    "STABLEHLO_GATHER\0"
    "STABLEHLO_TRANSPOSE\0"
    "DILATE\0"
    "STABLEHLO_RNG_BIT_GENERATOR\0"
    "REDUCE_WINDOW\0"
    "STABLEHLO_COMPOSITE\0"
    "STABLEHLO_SHIFT_LEFT\0"
    "STABLEHLO_CBRT\0"
    "STABLEHLO_CASE\0";

const uint8_t midge_tflite_newest_versions[] = {
    6, // ADD
    3, // AVERAGE_POOL_2D
    7, // CONCATENATION
    8, // CONV_2D
    7, // DEPTHWISE_CONV_2D
    2, // DEPTH_TO_SPACE
    9, // DEQUANTIZE
    5, // EMBEDDING_LOOKUP
    1, // FLOOR
    14, // FULLY_CONNECTED
    1, // HASHTABLE_LOOKUP
    2, // L2_NORMALIZATION
    1, // L2_POOL_2D
    1, // LOCAL_RESPONSE_NORMALIZATION
    3, // LOGISTIC
    1, // LSH_PROJECTION
    5, // LSTM
    3, // MAX_POOL_2D
    8, // MUL
    3, // RELU
    1, // RELU_N1_TO_1
    3, // RELU6
    1, // RESHAPE
    4, // RESIZE_BILINEAR
    3, // RNN
    4, // SOFTMAX
    2, // SPACE_TO_DEPTH
    4, // SVDF
    3, // TANH
    1, // CONCAT_EMBEDDINGS
    1, // SKIP_GRAM
    1, // CALL
    1, // CUSTOM
    1, // EMBEDDING_LOOKUP_SPARSE
    6, // PAD
    3, // UNIDIRECTIONAL_SEQUENCE_RNN
    8, // GATHER
    4, // BATCH_TO_SPACE_ND
    4, // SPACE_TO_BATCH_ND
    9, // TRANSPOSE
    3, // MEAN
    5, // SUB
    2, // DIV
    2, // SQUEEZE
    5, // UNIDIRECTIONAL_SEQUENCE_LSTM
    8, // STRIDED_SLICE
    3, // BIDIRECTIONAL_SEQUENCE_RNN
    2, // EXP
    3, // TOPK_V2
    5, // SPLIT
    2, // LOG_SOFTMAX
    1, // DELEGATE
    3, // BIDIRECTIONAL_SEQUENCE_LSTM
    9, // CAST
    1, // PRELU
    4, // MAXIMUM
    3, // ARG_MAX
    4, // MINIMUM
    3, // LESS
    1, // NEG
    6, // PADV2
    2, // GREATER
    3, // GREATER_EQUAL
    2, // LESS_EQUAL
    4, // SELECT
    8, // SLICE
    2, // SIN
    5, // TRANSPOSE_CONV
    3, // SPARSE_TO_DENSE
    3, // TILE
    1, // EXPAND_DIMS
    5, // EQUAL
    4, // NOT_EQUAL
    2, // LOG
    2, // SUM
    2, // SQRT
    3, // RSQRT
    1, // SHAPE
    1, // POW
    3, // ARG_MIN
    2, // FAKE_QUANT
    2, // REDUCE_PROD
    3, // REDUCE_MAX
    5, // PACK
    1, // LOGICAL_OR
    1, // ONE_HOT
    1, // LOGICAL_AND
    1, // LOGICAL_NOT
    6, // UNPACK
    3, // REDUCE_MIN
    3, // FLOOR_DIV
    1, // REDUCE_ANY
    1, // SQUARE
    1, // ZEROS_LIKE
    5, // FILL
    2, // FLOOR_MOD
    2, // RANGE
    4, // RESIZE_NEAREST_NEIGHBOR
    2, // LEAKY_RELU
    2, // SQUARED_DIFFERENCE
    3, // MIRROR_PAD
    5, // ABS
    3, // SPLIT_V
    1, // UNIQUE
    1, // CEIL
    4, // REVERSE_V2
    1, // ADD_N
    6, // GATHER_ND
    2, // COS
    2, // WHERE
    1, // RANK
    1, // ELU
    1, // REVERSE_SEQUENCE
    1, // MATRIX_DIAG
    6, // QUANTIZE
    1, // MATRIX_SET_DIAG
    1, // ROUND
    1, // HARD_SWISH
    1, // IF
    1, // WHILE
    1, // NON_MAX_SUPPRESSION_V4
    1, // NON_MAX_SUPPRESSION_V5
    1, // SCATTER_ND
    2, // SELECT_V2
    1, // DENSIFY
    1, // SEGMENT_SUM
    4, // BATCH_MATMUL
    1, // PLACEHOLDER_FOR_GREATER_OP_CODES
    1, // CUMSUM
    1, // CALL_ONCE
    4, // BROADCAST_TO
    1, // RFFT2D
    1, // CONV_3D
    1, // IMAG
    1, // REAL
    1, // COMPLEX_ABS
    1, // HASHTABLE
    1, // HASHTABLE_FIND
    1, // HASHTABLE_IMPORT
    1, // HASHTABLE_SIZE
    1, // REDUCE_ALL
    1, // CONV_3D_TRANSPOSE
    1, // VAR_HANDLE
    1, // READ_VARIABLE
    1, // ASSIGN_VARIABLE
    1, // BROADCAST_ARGS
    1, // RANDOM_STANDARD_NORMAL
    1, // BUCKETIZE
    1, // RANDOM_UNIFORM
    1, // MULTINOMIAL
    3, // GELU
    6, // DYNAMIC_UPDATE_SLICE
    1, // RELU_0_TO_1
    1, // UNSORTED_SEGMENT_PROD
    1, // UNSORTED_SEGMENT_MAX
    1, // UNSORTED_SEGMENT_SUM
    1, // ATAN2
    1, // UNSORTED_SEGMENT_MIN
    2, // SIGN
    1, // BITCAST
    1, // BITWISE_XOR
    1, // RIGHT_SHIFT
    1, // STABLEHLO_LOGISTIC
    1, // STABLEHLO_ADD
    1, // STABLEHLO_DIVIDE
    1, // STABLEHLO_MULTIPLY
    1, // STABLEHLO_MAXIMUM
    1, // STABLEHLO_RESHAPE
    1, // STABLEHLO_CLAMP
    1, // STABLEHLO_CONCATENATE
    1, // STABLEHLO_BROADCAST_IN_DIM
    1, // STABLEHLO_CONVOLUTION
    1, // STABLEHLO_SLICE
    1, // STABLEHLO_CUSTOM_CALL
    1, // STABLEHLO_REDUCE
    1, // STABLEHLO_ABS
    1, // STABLEHLO_AND
    1, // STABLEHLO_COSINE
    1, // STABLEHLO_EXPONENTIAL
    1, // STABLEHLO_FLOOR
    1, // STABLEHLO_LOG
    1, // STABLEHLO_MINIMUM
    1, // STABLEHLO_NEGATE
    1, // STABLEHLO_OR
    1, // STABLEHLO_POWER
    1, // STABLEHLO_REMAINDER
    1, // STABLEHLO_RSQRT
    1, // STABLEHLO_SELECT
    1, // STABLEHLO_SUBTRACT
    1, // STABLEHLO_TANH
    1, // STABLEHLO_SCATTER
    1, // STABLEHLO_COMPARE
    1, // STABLEHLO_CONVERT
    1, // STABLEHLO_DYNAMIC_SLICE
    1, // STABLEHLO_DYNAMIC_UPDATE_SLICE
    1, // STABLEHLO_PAD
    1, // STABLEHLO_IOTA
    1, // STABLEHLO_DOT_GENERAL
    1, // STABLEHLO_REDUCE_WINDOW
    1, // STABLEHLO_SORT
    1, // STABLEHLO_WHILE
    1, // STABLEHLO_GATHER
    1, // STABLEHLO_TRANSPOSE
    1, // DILATE
    1, // STABLEHLO_RNG_BIT_GENERATOR
    1, // REDUCE_WINDOW
    1, // STABLEHLO_COMPOSITE
    1, // STABLEHLO_SHIFT_LEFT
    1, // STABLEHLO_CBRT
    1, // STABLEHLO_CASE
};

const midge_named_field midge_tflite_options[] = {
    {"Conv2DOptions", "padding", TFL_CONV2D_OPTIONS_PADDING, MIDGE_TYPE_NONE},
    {"Conv2DOptions", "stride_w", TFL_CONV2D_OPTIONS_STRIDE_W, MIDGE_TYPE_NONE},
    {"Conv2DOptions", "stride_h", TFL_CONV2D_OPTIONS_STRIDE_H, MIDGE_TYPE_NONE},
    {"Conv2DOptions", "fused_activation_function", TFL_CONV2D_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"Conv2DOptions", "dilation_w_factor", TFL_CONV2D_OPTIONS_DILATION_W_FACTOR, MIDGE_TYPE_NONE},
    {"Conv2DOptions", "dilation_h_factor", TFL_CONV2D_OPTIONS_DILATION_H_FACTOR, MIDGE_TYPE_NONE},
    {"Conv2DOptions", "quantized_bias_type", TFL_CONV2D_OPTIONS_QUANTIZED_BIAS_TYPE, MIDGE_TYPE_NONE},
    {"DepthwiseConv2DOptions", "padding", TFL_DEPTHWISE_CONV2D_OPTIONS_PADDING, MIDGE_TYPE_NONE},
    {"DepthwiseConv2DOptions", "stride_w", TFL_DEPTHWISE_CONV2D_OPTIONS_STRIDE_W, MIDGE_TYPE_NONE},
    {"DepthwiseConv2DOptions", "stride_h", TFL_DEPTHWISE_CONV2D_OPTIONS_STRIDE_H, MIDGE_TYPE_NONE},
    {"DepthwiseConv2DOptions", "depth_multiplier", TFL_DEPTHWISE_CONV2D_OPTIONS_DEPTH_MULTIPLIER, MIDGE_TYPE_NONE},
    {"DepthwiseConv2DOptions", "fused_activation_function", TFL_DEPTHWISE_CONV2D_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"DepthwiseConv2DOptions", "dilation_w_factor", TFL_DEPTHWISE_CONV2D_OPTIONS_DILATION_W_FACTOR, MIDGE_TYPE_NONE},
    {"DepthwiseConv2DOptions", "dilation_h_factor", TFL_DEPTHWISE_CONV2D_OPTIONS_DILATION_H_FACTOR, MIDGE_TYPE_NONE},
    {"ConcatEmbeddingsOptions", "num_channels", TFL_CONCAT_EMBEDDINGS_OPTIONS_NUM_CHANNELS, MIDGE_TYPE_NONE},
    {"ConcatEmbeddingsOptions", "num_columns_per_channel", TFL_CONCAT_EMBEDDINGS_OPTIONS_NUM_COLUMNS_PER_CHANNEL, MIDGE_INT32},
    {"ConcatEmbeddingsOptions", "embedding_dim_per_channel", TFL_CONCAT_EMBEDDINGS_OPTIONS_EMBEDDING_DIM_PER_CHANNEL, MIDGE_INT32},
    {"LSHProjectionOptions", "type", TFL_LSH_PROJECTION_OPTIONS_TYPE, MIDGE_TYPE_NONE},
    {"Pool2DOptions", "padding", TFL_POOL2D_OPTIONS_PADDING, MIDGE_TYPE_NONE},
    {"Pool2DOptions", "stride_w", TFL_POOL2D_OPTIONS_STRIDE_W, MIDGE_TYPE_NONE},
    {"Pool2DOptions", "stride_h", TFL_POOL2D_OPTIONS_STRIDE_H, MIDGE_TYPE_NONE},
    {"Pool2DOptions", "filter_width", TFL_POOL2D_OPTIONS_FILTER_WIDTH, MIDGE_TYPE_NONE},
    {"Pool2DOptions", "filter_height", TFL_POOL2D_OPTIONS_FILTER_HEIGHT, MIDGE_TYPE_NONE},
    {"Pool2DOptions", "fused_activation_function", TFL_POOL2D_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"SVDFOptions", "rank", TFL_SVDF_OPTIONS_RANK, MIDGE_TYPE_NONE},
    {"SVDFOptions", "fused_activation_function", TFL_SVDF_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"SVDFOptions", "asymmetric_quantize_inputs", TFL_SVDF_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS, MIDGE_TYPE_NONE},
    {"RNNOptions", "fused_activation_function", TFL_RNN_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"RNNOptions", "asymmetric_quantize_inputs", TFL_RNN_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS, MIDGE_TYPE_NONE},
    {"FullyConnectedOptions", "fused_activation_function", TFL_FULLY_CONNECTED_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"FullyConnectedOptions", "weights_format", TFL_FULLY_CONNECTED_OPTIONS_WEIGHTS_FORMAT, MIDGE_TYPE_NONE},
    {"FullyConnectedOptions", "keep_num_dims", TFL_FULLY_CONNECTED_OPTIONS_KEEP_NUM_DIMS, MIDGE_TYPE_NONE},
    {"FullyConnectedOptions", "asymmetric_quantize_inputs", TFL_FULLY_CONNECTED_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS, MIDGE_TYPE_NONE},
    {"FullyConnectedOptions", "quantized_bias_type", TFL_FULLY_CONNECTED_OPTIONS_QUANTIZED_BIAS_TYPE, MIDGE_TYPE_NONE},
    {"FullyConnectedOptions", "quant_spec", TFL_FULLY_CONNECTED_OPTIONS_QUANT_SPEC, MIDGE_UINT8},
    {"SoftmaxOptions", "beta", TFL_SOFTMAX_OPTIONS_BETA, MIDGE_TYPE_NONE},
    {"ConcatenationOptions", "axis", TFL_CONCATENATION_OPTIONS_AXIS, MIDGE_TYPE_NONE},
    {"ConcatenationOptions", "fused_activation_function", TFL_CONCATENATION_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"AddOptions", "fused_activation_function", TFL_ADD_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"AddOptions", "pot_scale_int16", TFL_ADD_OPTIONS_POT_SCALE_INT16, MIDGE_TYPE_NONE},
    {"L2NormOptions", "fused_activation_function", TFL_L2_NORM_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"LocalResponseNormalizationOptions", "radius", TFL_LOCAL_RESPONSE_NORMALIZATION_OPTIONS_RADIUS, MIDGE_TYPE_NONE},
    {"LocalResponseNormalizationOptions", "bias", TFL_LOCAL_RESPONSE_NORMALIZATION_OPTIONS_BIAS, MIDGE_TYPE_NONE},
    {"LocalResponseNormalizationOptions", "alpha", TFL_LOCAL_RESPONSE_NORMALIZATION_OPTIONS_ALPHA, MIDGE_TYPE_NONE},
    {"LocalResponseNormalizationOptions", "beta", TFL_LOCAL_RESPONSE_NORMALIZATION_OPTIONS_BETA, MIDGE_TYPE_NONE},
    {"LSTMOptions", "fused_activation_function", TFL_LSTM_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"LSTMOptions", "cell_clip", TFL_LSTM_OPTIONS_CELL_CLIP, MIDGE_TYPE_NONE},
    {"LSTMOptions", "proj_clip", TFL_LSTM_OPTIONS_PROJ_CLIP, MIDGE_TYPE_NONE},
    {"LSTMOptions", "kernel_type", TFL_LSTM_OPTIONS_KERNEL_TYPE, MIDGE_TYPE_NONE},
    {"LSTMOptions", "asymmetric_quantize_inputs", TFL_LSTM_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS, MIDGE_TYPE_NONE},
    {"ResizeBilinearOptions", "align_corners", TFL_RESIZE_BILINEAR_OPTIONS_ALIGN_CORNERS, MIDGE_TYPE_NONE},
    {"ResizeBilinearOptions", "half_pixel_centers", TFL_RESIZE_BILINEAR_OPTIONS_HALF_PIXEL_CENTERS, MIDGE_TYPE_NONE},
    {"CallOptions", "subgraph", TFL_CALL_OPTIONS_SUBGRAPH, MIDGE_TYPE_NONE},
    {"ReshapeOptions", "new_shape", TFL_RESHAPE_OPTIONS_NEW_SHAPE, MIDGE_INT32},
    {"SkipGramOptions", "ngram_size", TFL_SKIP_GRAM_OPTIONS_NGRAM_SIZE, MIDGE_TYPE_NONE},
    {"SkipGramOptions", "max_skip_size", TFL_SKIP_GRAM_OPTIONS_MAX_SKIP_SIZE, MIDGE_TYPE_NONE},
    {"SkipGramOptions", "include_all_ngrams", TFL_SKIP_GRAM_OPTIONS_INCLUDE_ALL_NGRAMS, MIDGE_TYPE_NONE},
    {"SpaceToDepthOptions", "block_size", TFL_SPACE_TO_DEPTH_OPTIONS_BLOCK_SIZE, MIDGE_TYPE_NONE},
    {"EmbeddingLookupSparseOptions", "combiner", TFL_EMBEDDING_LOOKUP_SPARSE_OPTIONS_COMBINER, MIDGE_TYPE_NONE},
    {"MulOptions", "fused_activation_function", TFL_MUL_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"GatherOptions", "axis", TFL_GATHER_OPTIONS_AXIS, MIDGE_TYPE_NONE},
    {"GatherOptions", "batch_dims", TFL_GATHER_OPTIONS_BATCH_DIMS, MIDGE_TYPE_NONE},
    {"ReducerOptions", "keep_dims", TFL_REDUCER_OPTIONS_KEEP_DIMS, MIDGE_TYPE_NONE},
    {"SubOptions", "fused_activation_function", TFL_SUB_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"SubOptions", "pot_scale_int16", TFL_SUB_OPTIONS_POT_SCALE_INT16, MIDGE_TYPE_NONE},
    {"DivOptions", "fused_activation_function", TFL_DIV_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"SqueezeOptions", "squeeze_dims", TFL_SQUEEZE_OPTIONS_SQUEEZE_DIMS, MIDGE_INT32},
    {"SequenceRNNOptions", "time_major", TFL_SEQUENCE_RNN_OPTIONS_TIME_MAJOR, MIDGE_TYPE_NONE},
    {"SequenceRNNOptions", "fused_activation_function", TFL_SEQUENCE_RNN_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"SequenceRNNOptions", "asymmetric_quantize_inputs", TFL_SEQUENCE_RNN_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS, MIDGE_TYPE_NONE},
    {"StridedSliceOptions", "begin_mask", TFL_STRIDED_SLICE_OPTIONS_BEGIN_MASK, MIDGE_TYPE_NONE},
    {"StridedSliceOptions", "end_mask", TFL_STRIDED_SLICE_OPTIONS_END_MASK, MIDGE_TYPE_NONE},
    {"StridedSliceOptions", "ellipsis_mask", TFL_STRIDED_SLICE_OPTIONS_ELLIPSIS_MASK, MIDGE_TYPE_NONE},
    {"StridedSliceOptions", "new_axis_mask", TFL_STRIDED_SLICE_OPTIONS_NEW_AXIS_MASK, MIDGE_TYPE_NONE},
    {"StridedSliceOptions", "shrink_axis_mask", TFL_STRIDED_SLICE_OPTIONS_SHRINK_AXIS_MASK, MIDGE_TYPE_NONE},
    {"StridedSliceOptions", "offset", TFL_STRIDED_SLICE_OPTIONS_OFFSET, MIDGE_TYPE_NONE},
    {"SplitOptions", "num_splits", TFL_SPLIT_OPTIONS_NUM_SPLITS, MIDGE_TYPE_NONE},
    {"CastOptions", "in_data_type", TFL_CAST_OPTIONS_IN_DATA_TYPE, MIDGE_TYPE_NONE},
    {"CastOptions", "out_data_type", TFL_CAST_OPTIONS_OUT_DATA_TYPE, MIDGE_TYPE_NONE},
    {"ArgMaxOptions", "output_type", TFL_ARG_MAX_OPTIONS_OUTPUT_TYPE, MIDGE_TYPE_NONE},
    {"TransposeConvOptions", "padding", TFL_TRANSPOSE_CONV_OPTIONS_PADDING, MIDGE_TYPE_NONE},
    {"TransposeConvOptions", "stride_w", TFL_TRANSPOSE_CONV_OPTIONS_STRIDE_W, MIDGE_TYPE_NONE},
    {"TransposeConvOptions", "stride_h", TFL_TRANSPOSE_CONV_OPTIONS_STRIDE_H, MIDGE_TYPE_NONE},
    {"TransposeConvOptions", "fused_activation_function", TFL_TRANSPOSE_CONV_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"TransposeConvOptions", "quantized_bias_type", TFL_TRANSPOSE_CONV_OPTIONS_QUANTIZED_BIAS_TYPE, MIDGE_TYPE_NONE},
    {"SparseToDenseOptions", "validate_indices", TFL_SPARSE_TO_DENSE_OPTIONS_VALIDATE_INDICES, MIDGE_TYPE_NONE},
    {"ShapeOptions", "out_type", TFL_SHAPE_OPTIONS_OUT_TYPE, MIDGE_TYPE_NONE},
    {"ArgMinOptions", "output_type", TFL_ARG_MIN_OPTIONS_OUTPUT_TYPE, MIDGE_TYPE_NONE},
    {"FakeQuantOptions", "min", TFL_FAKE_QUANT_OPTIONS_MIN, MIDGE_TYPE_NONE},
    {"FakeQuantOptions", "max", TFL_FAKE_QUANT_OPTIONS_MAX, MIDGE_TYPE_NONE},
    {"FakeQuantOptions", "num_bits", TFL_FAKE_QUANT_OPTIONS_NUM_BITS, MIDGE_TYPE_NONE},
    {"FakeQuantOptions", "narrow_range", TFL_FAKE_QUANT_OPTIONS_NARROW_RANGE, MIDGE_TYPE_NONE},
    {"PackOptions", "values_count", TFL_PACK_OPTIONS_VALUES_COUNT, MIDGE_TYPE_NONE},
    {"PackOptions", "axis", TFL_PACK_OPTIONS_AXIS, MIDGE_TYPE_NONE},
    {"OneHotOptions", "axis", TFL_ONE_HOT_OPTIONS_AXIS, MIDGE_TYPE_NONE},
    {"UnpackOptions", "num", TFL_UNPACK_OPTIONS_NUM, MIDGE_TYPE_NONE},
    {"UnpackOptions", "axis", TFL_UNPACK_OPTIONS_AXIS, MIDGE_TYPE_NONE},
    {"BidirectionalSequenceLSTMOptions", "fused_activation_function", TFL_BIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"BidirectionalSequenceLSTMOptions", "cell_clip", TFL_BIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_CELL_CLIP, MIDGE_TYPE_NONE},
    {"BidirectionalSequenceLSTMOptions", "proj_clip", TFL_BIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_PROJ_CLIP, MIDGE_TYPE_NONE},
    {"BidirectionalSequenceLSTMOptions", "merge_outputs", TFL_BIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_MERGE_OUTPUTS, MIDGE_TYPE_NONE},
    {"BidirectionalSequenceLSTMOptions", "time_major", TFL_BIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_TIME_MAJOR, MIDGE_TYPE_NONE},
    {"BidirectionalSequenceLSTMOptions", "asymmetric_quantize_inputs", TFL_BIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS, MIDGE_TYPE_NONE},
    {"BidirectionalSequenceRNNOptions", "time_major", TFL_BIDIRECTIONAL_SEQUENCE_RNN_OPTIONS_TIME_MAJOR, MIDGE_TYPE_NONE},
    {"BidirectionalSequenceRNNOptions", "fused_activation_function", TFL_BIDIRECTIONAL_SEQUENCE_RNN_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"BidirectionalSequenceRNNOptions", "merge_outputs", TFL_BIDIRECTIONAL_SEQUENCE_RNN_OPTIONS_MERGE_OUTPUTS, MIDGE_TYPE_NONE},
    {"BidirectionalSequenceRNNOptions", "asymmetric_quantize_inputs", TFL_BIDIRECTIONAL_SEQUENCE_RNN_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS, MIDGE_TYPE_NONE},
    {"UnidirectionalSequenceLSTMOptions", "fused_activation_function", TFL_UNIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"UnidirectionalSequenceLSTMOptions", "cell_clip", TFL_UNIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_CELL_CLIP, MIDGE_TYPE_NONE},
    {"UnidirectionalSequenceLSTMOptions", "proj_clip", TFL_UNIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_PROJ_CLIP, MIDGE_TYPE_NONE},
    {"UnidirectionalSequenceLSTMOptions", "time_major", TFL_UNIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_TIME_MAJOR, MIDGE_TYPE_NONE},
    {"UnidirectionalSequenceLSTMOptions", "asymmetric_quantize_inputs", TFL_UNIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS, MIDGE_TYPE_NONE},
    {"UnidirectionalSequenceLSTMOptions", "diagonal_recurrent_tensors", TFL_UNIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_DIAGONAL_RECURRENT_TENSORS, MIDGE_TYPE_NONE},
    {"ResizeNearestNeighborOptions", "align_corners", TFL_RESIZE_NEAREST_NEIGHBOR_OPTIONS_ALIGN_CORNERS, MIDGE_TYPE_NONE},
    {"ResizeNearestNeighborOptions", "half_pixel_centers", TFL_RESIZE_NEAREST_NEIGHBOR_OPTIONS_HALF_PIXEL_CENTERS, MIDGE_TYPE_NONE},
    {"LeakyReluOptions", "alpha", TFL_LEAKY_RELU_OPTIONS_ALPHA, MIDGE_TYPE_NONE},
    {"MirrorPadOptions", "mode", TFL_MIRROR_PAD_OPTIONS_MODE, MIDGE_TYPE_NONE},
    {"SplitVOptions", "num_splits", TFL_SPLIT_V_OPTIONS_NUM_SPLITS, MIDGE_TYPE_NONE},
    {"UniqueOptions", "idx_out_type", TFL_UNIQUE_OPTIONS_IDX_OUT_TYPE, MIDGE_TYPE_NONE},
    {"ReverseSequenceOptions", "seq_dim", TFL_REVERSE_SEQUENCE_OPTIONS_SEQ_DIM, MIDGE_TYPE_NONE},
    {"ReverseSequenceOptions", "batch_dim", TFL_REVERSE_SEQUENCE_OPTIONS_BATCH_DIM, MIDGE_TYPE_NONE},
    {"IfOptions", "then_subgraph_index", TFL_IF_OPTIONS_THEN_SUBGRAPH_INDEX, MIDGE_TYPE_NONE},
    {"IfOptions", "else_subgraph_index", TFL_IF_OPTIONS_ELSE_SUBGRAPH_INDEX, MIDGE_TYPE_NONE},
    {"WhileOptions", "cond_subgraph_index", TFL_WHILE_OPTIONS_COND_SUBGRAPH_INDEX, MIDGE_TYPE_NONE},
    {"WhileOptions", "body_subgraph_index", TFL_WHILE_OPTIONS_BODY_SUBGRAPH_INDEX, MIDGE_TYPE_NONE},
    {"DepthToSpaceOptions", "block_size", TFL_DEPTH_TO_SPACE_OPTIONS_BLOCK_SIZE, MIDGE_TYPE_NONE},
    {"BatchMatMulOptions", "adj_x", TFL_BATCH_MAT_MUL_OPTIONS_ADJ_X, MIDGE_TYPE_NONE},
    {"BatchMatMulOptions", "adj_y", TFL_BATCH_MAT_MUL_OPTIONS_ADJ_Y, MIDGE_TYPE_NONE},
    {"BatchMatMulOptions", "asymmetric_quantize_inputs", TFL_BATCH_MAT_MUL_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS, MIDGE_TYPE_NONE},
    {"CumsumOptions", "exclusive", TFL_CUMSUM_OPTIONS_EXCLUSIVE, MIDGE_TYPE_NONE},
    {"CumsumOptions", "reverse", TFL_CUMSUM_OPTIONS_REVERSE, MIDGE_TYPE_NONE},
    {"CallOnceOptions", "init_subgraph_index", TFL_CALL_ONCE_OPTIONS_INIT_SUBGRAPH_INDEX, MIDGE_TYPE_NONE},
    {"Conv3DOptions", "padding", TFL_CONV3D_OPTIONS_PADDING, MIDGE_TYPE_NONE},
    {"Conv3DOptions", "stride_d", TFL_CONV3D_OPTIONS_STRIDE_D, MIDGE_TYPE_NONE},
    {"Conv3DOptions", "stride_w", TFL_CONV3D_OPTIONS_STRIDE_W, MIDGE_TYPE_NONE},
    {"Conv3DOptions", "stride_h", TFL_CONV3D_OPTIONS_STRIDE_H, MIDGE_TYPE_NONE},
    {"Conv3DOptions", "fused_activation_function", TFL_CONV3D_OPTIONS_FUSED_ACTIVATION_FUNCTION, MIDGE_TYPE_NONE},
    {"Conv3DOptions", "dilation_d_factor", TFL_CONV3D_OPTIONS_DILATION_D_FACTOR, MIDGE_TYPE_NONE},
    {"Conv3DOptions", "dilation_w_factor", TFL_CONV3D_OPTIONS_DILATION_W_FACTOR, MIDGE_TYPE_NONE},
    {"Conv3DOptions", "dilation_h_factor", TFL_CONV3D_OPTIONS_DILATION_H_FACTOR, MIDGE_TYPE_NONE},
    {"HashtableOptions", "table_id", TFL_HASHTABLE_OPTIONS_TABLE_ID, MIDGE_TYPE_NONE},
    {"HashtableOptions", "key_dtype", TFL_HASHTABLE_OPTIONS_KEY_DTYPE, MIDGE_TYPE_NONE},
    {"HashtableOptions", "value_dtype", TFL_HASHTABLE_OPTIONS_VALUE_DTYPE, MIDGE_TYPE_NONE},
    {"VarHandleOptions", "container", TFL_VAR_HANDLE_OPTIONS_CONTAINER, MIDGE_STRING},
    {"VarHandleOptions", "shared_name", TFL_VAR_HANDLE_OPTIONS_SHARED_NAME, MIDGE_STRING},
    {"RandomOptions", "seed", TFL_RANDOM_OPTIONS_SEED, MIDGE_TYPE_NONE},
    {"RandomOptions", "seed2", TFL_RANDOM_OPTIONS_SEED2, MIDGE_TYPE_NONE},
    {"BucketizeOptions", "boundaries", TFL_BUCKETIZE_OPTIONS_BOUNDARIES, MIDGE_FLOAT32},
    {"GeluOptions", "approximate", TFL_GELU_OPTIONS_APPROXIMATE, MIDGE_TYPE_NONE},
    {"StablehloConcatenateOptions", "dimension", TFL_STABLEHLO_CONCATENATE_OPTIONS_DIMENSION, MIDGE_TYPE_NONE},
    {"StablehloBroadcastInDimOptions", "broadcast_dimensions", TFL_STABLEHLO_BROADCAST_IN_DIM_OPTIONS_BROADCAST_DIMENSIONS, MIDGE_INT64},
    {"StablehloSliceOptions", "start_indices", TFL_STABLEHLO_SLICE_OPTIONS_START_INDICES, MIDGE_INT64},
    {"StablehloSliceOptions", "limit_indices", TFL_STABLEHLO_SLICE_OPTIONS_LIMIT_INDICES, MIDGE_INT64},
    {"StablehloSliceOptions", "strides", TFL_STABLEHLO_SLICE_OPTIONS_STRIDES, MIDGE_INT64},
    {"StablehloConvolutionOptions", "window_strides", TFL_STABLEHLO_CONVOLUTION_OPTIONS_WINDOW_STRIDES, MIDGE_INT64},
    {"StablehloConvolutionOptions", "padding", TFL_STABLEHLO_CONVOLUTION_OPTIONS_PADDING, MIDGE_INT64},
    {"StablehloConvolutionOptions", "lhs_dilation", TFL_STABLEHLO_CONVOLUTION_OPTIONS_LHS_DILATION, MIDGE_INT64},
    {"StablehloConvolutionOptions", "rhs_dilation", TFL_STABLEHLO_CONVOLUTION_OPTIONS_RHS_DILATION, MIDGE_INT64},
    {"StablehloConvolutionOptions", "window_reversal", TFL_STABLEHLO_CONVOLUTION_OPTIONS_WINDOW_REVERSAL, MIDGE_BOOL},
    {"StablehloConvolutionOptions", "input_batch_dimension", TFL_STABLEHLO_CONVOLUTION_OPTIONS_INPUT_BATCH_DIMENSION, MIDGE_TYPE_NONE},
    {"StablehloConvolutionOptions", "input_feature_dimension", TFL_STABLEHLO_CONVOLUTION_OPTIONS_INPUT_FEATURE_DIMENSION, MIDGE_TYPE_NONE},
    {"StablehloConvolutionOptions", "input_spatial_dimensions", TFL_STABLEHLO_CONVOLUTION_OPTIONS_INPUT_SPATIAL_DIMENSIONS, MIDGE_INT64},
    {"StablehloConvolutionOptions", "kernel_input_feature_dimension", TFL_STABLEHLO_CONVOLUTION_OPTIONS_KERNEL_INPUT_FEATURE_DIMENSION, MIDGE_TYPE_NONE},
    {"StablehloConvolutionOptions", "kernel_output_feature_dimension", TFL_STABLEHLO_CONVOLUTION_OPTIONS_KERNEL_OUTPUT_FEATURE_DIMENSION, MIDGE_TYPE_NONE},
    {"StablehloConvolutionOptions", "kernel_spatial_dimensions", TFL_STABLEHLO_CONVOLUTION_OPTIONS_KERNEL_SPATIAL_DIMENSIONS, MIDGE_INT64},
    {"StablehloConvolutionOptions", "output_batch_dimension", TFL_STABLEHLO_CONVOLUTION_OPTIONS_OUTPUT_BATCH_DIMENSION, MIDGE_TYPE_NONE},
    {"StablehloConvolutionOptions", "output_feature_dimension", TFL_STABLEHLO_CONVOLUTION_OPTIONS_OUTPUT_FEATURE_DIMENSION, MIDGE_TYPE_NONE},
    {"StablehloConvolutionOptions", "output_spatial_dimensions", TFL_STABLEHLO_CONVOLUTION_OPTIONS_OUTPUT_SPATIAL_DIMENSIONS, MIDGE_INT64},
    {"StablehloConvolutionOptions", "feature_group_count", TFL_STABLEHLO_CONVOLUTION_OPTIONS_FEATURE_GROUP_COUNT, MIDGE_TYPE_NONE},
    {"StablehloConvolutionOptions", "batch_group_count", TFL_STABLEHLO_CONVOLUTION_OPTIONS_BATCH_GROUP_COUNT, MIDGE_TYPE_NONE},
    {"StablehloConvolutionOptions", "precision_config", TFL_STABLEHLO_CONVOLUTION_OPTIONS_PRECISION_CONFIG, MIDGE_UINT32},
    {"StablehloCustomCallOptions", "call_target_name", TFL_STABLEHLO_CUSTOM_CALL_OPTIONS_CALL_TARGET_NAME, MIDGE_STRING},
    {"StablehloCustomCallOptions", "has_side_effect", TFL_STABLEHLO_CUSTOM_CALL_OPTIONS_HAS_SIDE_EFFECT, MIDGE_TYPE_NONE},
    {"StablehloCustomCallOptions", "backend_config", TFL_STABLEHLO_CUSTOM_CALL_OPTIONS_BACKEND_CONFIG, MIDGE_STRING},
    {"StablehloCustomCallOptions", "api_version", TFL_STABLEHLO_CUSTOM_CALL_OPTIONS_API_VERSION, MIDGE_TYPE_NONE},
    {"StablehloCustomCallOptions", "called_computations", TFL_STABLEHLO_CUSTOM_CALL_OPTIONS_CALLED_COMPUTATIONS, MIDGE_INT32},
    {"StablehloCustomCallOptions", "custom_attributes", TFL_STABLEHLO_CUSTOM_CALL_OPTIONS_CUSTOM_ATTRIBUTES, MIDGE_UINT8},
    {"StablehloReduceOptions", "dimensions", TFL_STABLEHLO_REDUCE_OPTIONS_DIMENSIONS, MIDGE_INT64},
    {"StablehloReduceOptions", "body_subgraph_index", TFL_STABLEHLO_REDUCE_OPTIONS_BODY_SUBGRAPH_INDEX, MIDGE_TYPE_NONE},
    {"StablehloScatterOptions", "indices_are_sorted", TFL_STABLEHLO_SCATTER_OPTIONS_INDICES_ARE_SORTED, MIDGE_TYPE_NONE},
    {"StablehloScatterOptions", "update_window_dims", TFL_STABLEHLO_SCATTER_OPTIONS_UPDATE_WINDOW_DIMS, MIDGE_INT64},
    {"StablehloScatterOptions", "inserted_window_dims", TFL_STABLEHLO_SCATTER_OPTIONS_INSERTED_WINDOW_DIMS, MIDGE_INT64},
    {"StablehloScatterOptions", "scatter_dims_to_operand_dims", TFL_STABLEHLO_SCATTER_OPTIONS_SCATTER_DIMS_TO_OPERAND_DIMS, MIDGE_INT64},
    {"StablehloScatterOptions", "index_vector_dim", TFL_STABLEHLO_SCATTER_OPTIONS_INDEX_VECTOR_DIM, MIDGE_TYPE_NONE},
    {"StablehloScatterOptions", "unique_indices", TFL_STABLEHLO_SCATTER_OPTIONS_UNIQUE_INDICES, MIDGE_TYPE_NONE},
    {"StablehloScatterOptions", "update_computation_subgraph_index", TFL_STABLEHLO_SCATTER_OPTIONS_UPDATE_COMPUTATION_SUBGRAPH_INDEX, MIDGE_TYPE_NONE},
    {"StablehloCompareOptions", "comparison_direction", TFL_STABLEHLO_COMPARE_OPTIONS_COMPARISON_DIRECTION, MIDGE_TYPE_NONE},
    {"StablehloCompareOptions", "compare_type", TFL_STABLEHLO_COMPARE_OPTIONS_COMPARE_TYPE, MIDGE_TYPE_NONE},
    {"StablehloDynamicSliceOptions", "slice_sizes", TFL_STABLEHLO_DYNAMIC_SLICE_OPTIONS_SLICE_SIZES, MIDGE_INT64},
    {"StablehloPadOptions", "edge_padding_low", TFL_STABLEHLO_PAD_OPTIONS_EDGE_PADDING_LOW, MIDGE_INT64},
    {"StablehloPadOptions", "edge_padding_high", TFL_STABLEHLO_PAD_OPTIONS_EDGE_PADDING_HIGH, MIDGE_INT64},
    {"StablehloPadOptions", "interior_padding", TFL_STABLEHLO_PAD_OPTIONS_INTERIOR_PADDING, MIDGE_INT64},
    {"StablehloIotaOptions", "iota_dimension", TFL_STABLEHLO_IOTA_OPTIONS_IOTA_DIMENSION, MIDGE_TYPE_NONE},
    {"StablehloDotGeneralOptions", "lhs_batching_dimensions", TFL_STABLEHLO_DOT_GENERAL_OPTIONS_LHS_BATCHING_DIMENSIONS, MIDGE_INT64},
    {"StablehloDotGeneralOptions", "rhs_batching_dimensions", TFL_STABLEHLO_DOT_GENERAL_OPTIONS_RHS_BATCHING_DIMENSIONS, MIDGE_INT64},
    {"StablehloDotGeneralOptions", "lhs_contracting_dimensions", TFL_STABLEHLO_DOT_GENERAL_OPTIONS_LHS_CONTRACTING_DIMENSIONS, MIDGE_INT64},
    {"StablehloDotGeneralOptions", "rhs_contracting_dimensions", TFL_STABLEHLO_DOT_GENERAL_OPTIONS_RHS_CONTRACTING_DIMENSIONS, MIDGE_INT64},
    {"StablehloDotGeneralOptions", "precision_config", TFL_STABLEHLO_DOT_GENERAL_OPTIONS_PRECISION_CONFIG, MIDGE_UINT32},
    {"StablehloReduceWindowOptions", "window_dimensions", TFL_STABLEHLO_REDUCE_WINDOW_OPTIONS_WINDOW_DIMENSIONS, MIDGE_INT64},
    {"StablehloReduceWindowOptions", "window_strides", TFL_STABLEHLO_REDUCE_WINDOW_OPTIONS_WINDOW_STRIDES, MIDGE_INT64},
    {"StablehloReduceWindowOptions", "base_dilations", TFL_STABLEHLO_REDUCE_WINDOW_OPTIONS_BASE_DILATIONS, MIDGE_INT64},
    {"StablehloReduceWindowOptions", "window_dilations", TFL_STABLEHLO_REDUCE_WINDOW_OPTIONS_WINDOW_DILATIONS, MIDGE_INT64},
    {"StablehloReduceWindowOptions", "padding", TFL_STABLEHLO_REDUCE_WINDOW_OPTIONS_PADDING, MIDGE_INT64},
    {"StablehloReduceWindowOptions", "body_subgraph_index", TFL_STABLEHLO_REDUCE_WINDOW_OPTIONS_BODY_SUBGRAPH_INDEX, MIDGE_TYPE_NONE},
    {"StablehloSortOptions", "dimension", TFL_STABLEHLO_SORT_OPTIONS_DIMENSION, MIDGE_TYPE_NONE},
    {"StablehloSortOptions", "is_stable", TFL_STABLEHLO_SORT_OPTIONS_IS_STABLE, MIDGE_TYPE_NONE},
    {"StablehloSortOptions", "comparator_subgraph_index", TFL_STABLEHLO_SORT_OPTIONS_COMPARATOR_SUBGRAPH_INDEX, MIDGE_TYPE_NONE},
    {"StablehloWhileOptions", "cond_subgraph_index", TFL_STABLEHLO_WHILE_OPTIONS_COND_SUBGRAPH_INDEX, MIDGE_TYPE_NONE},
    {"StablehloWhileOptions", "body_subgraph_index", TFL_STABLEHLO_WHILE_OPTIONS_BODY_SUBGRAPH_INDEX, MIDGE_TYPE_NONE},
    {"StablehloGatherOptions", "offset_dims", TFL_STABLEHLO_GATHER_OPTIONS_OFFSET_DIMS, MIDGE_INT64},
    {"StablehloGatherOptions", "collapsed_slice_dims", TFL_STABLEHLO_GATHER_OPTIONS_COLLAPSED_SLICE_DIMS, MIDGE_INT64},
    {"StablehloGatherOptions", "start_index_map", TFL_STABLEHLO_GATHER_OPTIONS_START_INDEX_MAP, MIDGE_INT64},
    {"StablehloGatherOptions", "index_vector_dim", TFL_STABLEHLO_GATHER_OPTIONS_INDEX_VECTOR_DIM, MIDGE_TYPE_NONE},
    {"StablehloGatherOptions", "slice_sizes", TFL_STABLEHLO_GATHER_OPTIONS_SLICE_SIZES, MIDGE_INT64},
    {"StablehloGatherOptions", "indices_are_sorted", TFL_STABLEHLO_GATHER_OPTIONS_INDICES_ARE_SORTED, MIDGE_TYPE_NONE},
    {"StablehloTransposeOptions", "permutation", TFL_STABLEHLO_TRANSPOSE_OPTIONS_PERMUTATION, MIDGE_INT64},
    {"StablehloRngBitGeneratorOptions", "algorithm", TFL_STABLEHLO_RNG_BIT_GENERATOR_OPTIONS_ALGORITHM, MIDGE_TYPE_NONE},
    {"ReduceWindowOptions", "reduce_function", TFL_REDUCE_WINDOW_OPTIONS_REDUCE_FUNCTION, MIDGE_TYPE_NONE},
    {"StableHLOCompositeOptions", "name", TFL_STABLE_HLO_COMPOSITE_OPTIONS_NAME, MIDGE_STRING},
    {"StableHLOCompositeOptions", "decomposition_subgraph_index", TFL_STABLE_HLO_COMPOSITE_OPTIONS_DECOMPOSITION_SUBGRAPH_INDEX, MIDGE_TYPE_NONE},
    {"StableHLOCompositeOptions", "composite_attributes", TFL_STABLE_HLO_COMPOSITE_OPTIONS_COMPOSITE_ATTRIBUTES, MIDGE_UINT8},
    {"StableHLOCompositeOptions", "composite_attributes_format", TFL_STABLE_HLO_COMPOSITE_OPTIONS_COMPOSITE_ATTRIBUTES_FORMAT, MIDGE_TYPE_NONE},
    {"StableHLOCompositeOptions", "version", TFL_STABLE_HLO_COMPOSITE_OPTIONS_VERSION, MIDGE_TYPE_NONE},
    {"StablehloCaseOptions", "branch_subgraph_indices", TFL_STABLEHLO_CASE_OPTIONS_BRANCH_SUBGRAPH_INDICES, MIDGE_INT32},
    {0},
};
