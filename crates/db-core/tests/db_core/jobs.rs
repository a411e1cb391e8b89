use promptarium_db_core::*;

use crate::fixture::*;

#[tokio::test]
async fn a_job_ends_once_and_survives_a_restart() {
    let library = TestLibrary::new().await;
    let id = library.create_job("queued").await.unwrap();
    let job = |summary: &str| StoredJob { id, summary: summary.into() };
    library.update_job(&job("running")).await.unwrap();
    assert_eq!(library.jobs().await.unwrap(), [job("running")]);
    assert_eq!(library.job_report(id).await.unwrap(), None);

    library.end_job(&job("done"), b"report").await.unwrap();
    library.update_job(&job("late progress")).await.unwrap();
    library.close().await;

    let reopened = Library::open(library.folder()).await.unwrap();
    assert_eq!(reopened.jobs().await.unwrap(), [job("done")]);
    assert_eq!(reopened.job_report(id).await.unwrap().unwrap(), b"report");
    library.plant("UPDATE jobs SET report = x'00'").await;
    assert!(matches!(reopened.job_report(id).await, Err(Error::Damaged(_))));
}

#[tokio::test]
async fn a_forgotten_jobs_id_is_not_reused() {
    let library = TestLibrary::new().await;
    let kept = library.create_job("kept").await.unwrap();
    let forgotten = library.create_job("forgotten").await.unwrap();

    library.delete_jobs([forgotten]).await.unwrap();
    library.create_job("next").await.unwrap();

    assert_eq!(library.jobs().await.unwrap().iter().map(|job| job.id).collect::<Vec<_>>(), [kept, forgotten + 1]);
}
