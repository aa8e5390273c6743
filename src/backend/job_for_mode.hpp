// The job that a back end really runs for a mode.
#pragma once

#include "backend/backend.hpp"
#include "compiler/intermediates.hpp"

namespace fuselab {

// It differs from `job` only for a staged plan with narrow intermediates. A second call changes nothing.
inline Job job_for_mode(Job job, Mode mode, Narrowing narrowing = Narrowing::of_memory) {
  job.pipeline = pipeline_for(std::move(job.pipeline), mode, narrowing);
  return job;
}

}  // namespace fuselab
