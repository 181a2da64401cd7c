#pragma once

#include "base/points.hpp"
#include "runtime/backend.hpp"

#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace rbfmap
{

/// An uninitialised array in the executor's memory.
template <class T>
class Buffer
{
public:
  Buffer() = default;

  Buffer(Backend &backend, Index size)
      : backend_(&backend), data_(size > 0 ? static_cast<T *>(backend.allocate(size * sizeof(T))) : nullptr),
        size_(size)
  {
  }

  /// A copy of host values.
  Buffer(Backend &backend, std::span<const T> values) : Buffer(backend, static_cast<Index>(values.size()))
  {
    backend.upload(data_, values.data(), values.size_bytes());
  }

  static Buffer zeros(Backend &backend, Index size)
  {
    Buffer buffer(backend, size);
    backend.zero(buffer.data_, size * sizeof(T));
    return buffer;
  }

  static Buffer copy_of(Backend &backend, const Buffer &other)
  {
    Buffer buffer(backend, other.size_);
    backend.copy(buffer.data_, other.data_, other.size_ * sizeof(T));
    return buffer;
  }

  Buffer(Buffer &&other) noexcept { swap(other); }

  Buffer &operator=(Buffer &&other) noexcept
  {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }

  ~Buffer()
  {
    if (data_ != nullptr) {
      backend_->deallocate(data_, size_ * sizeof(T));
    }
  }

  [[nodiscard]] T *data() const { return data_; }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// Makes room for `size` values, dropping the contents if it has to grow.
  T *reserve(Backend &backend, Index size)
  {
    if (size > size_) {
      *this = {};
      *this = Buffer(backend, size);
    }
    return data_;
  }

  [[nodiscard]] T read(Index position) const
  {
    T value;
    backend_->download(&value, data_ + position, sizeof(T));
    return value;
  }

  [[nodiscard]] std::vector<T> read() const
  {
    std::vector<T> values(size_);
    if (size_ > 0) {
      backend_->download(values.data(), data_, size_ * sizeof(T));
    }
    return values;
  }

private:
  void swap(Buffer &other) noexcept
  {
    std::swap(backend_, other.backend_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  Backend *backend_ = nullptr;
  T *data_ = nullptr;
  Index size_ = 0;
};

/// Memory for messages; see `Backend::make_mailbox`.
class Mailbox
{
public:
  [[nodiscard]] double *data() const { return values_.get(); }

  /// Makes room for `size` values, dropping the contents if it has to grow.
  double *reserve(Backend &backend, Index size, bool on_device)
  {
    if (size > size_) {
      values_ = backend.make_mailbox(size, on_device);
      size_ = size;
    }
    return data();
  }

private:
  std::shared_ptr<double[]> values_;
  Index size_ = 0;
};

/// A 0 or 1 for each point of a tree.
using Flags = Buffer<std::uint8_t>;

class PointBuffer
{
public:
  PointBuffer() = default;
  PointBuffer(Backend &backend, Index size) : values_(backend, 3 * size) {}

  [[nodiscard]] Index size() const { return values_.size() / 3; }
  [[nodiscard]] Points view() const { return {values_.data(), size(), size()}; }
  [[nodiscard]] MutablePoints mutable_view() const { return {values_.data(), size(), size()}; }
  [[nodiscard]] std::vector<double> read() const { return values_.read(); }

private:
  Buffer<double> values_;
};

class MatrixBuffer
{
public:
  MatrixBuffer() = default;
  MatrixBuffer(Backend &backend, Index rows, Index columns) { reshape(backend, rows, columns); }

  /// Columns start on 128-byte lines. A solve may overwrite the rows that fill the last line.
  static Index padded(Index rows) { return round_up<Index>(max<Index>(rows, 1), 16); }

  /// Reuses the memory where it suffices.
  Matrix reshape(Backend &backend, Index rows, Index columns)
  {
    const Index stride = padded(rows);
    view_ = {values_.reserve(backend, stride * columns), rows, columns, stride};
    return view_;
  }

  [[nodiscard]] Matrix view() const { return view_; }

private:
  Buffer<double> values_;
  Matrix view_;
};

} // namespace rbfmap
